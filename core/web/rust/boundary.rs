//! How numbers, bytes, objects and errors cross between JavaScript and Rust.

use std::{
    any::Any,
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use gardariki_core::{
    collision::{Id, SolidId},
    glam::{Quat, Vec3},
    math::{Gaze, Pose},
};
use serde::de::DeserializeOwned;

/// A failure becomes a JavaScript `Error` with its text.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const MAILBOX_WORDS: usize = 128;

thread_local! {
    static MAILBOX: [Cell<u32>; MAILBOX_WORDS] = const { [const { Cell::new(0) }; MAILBOX_WORDS] };
    /// Bytes that were passed for the coming call, in order.
    static ARGUMENTS: RefCell<VecDeque<Vec<u8>>> = const { RefCell::new(VecDeque::new()) };
    /// The bytes that the last call gave, or the text of its error.
    static REPLY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static OBJECTS: RefCell<Vec<Option<Rc<dyn Any>>>> = const { RefCell::new(Vec::new()) };
    /// The size of the memory after the last call.
    static PAGES: Cell<usize> = const { Cell::new(0) };
    /// The handles that have been released.
    static VACANT: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Throws the reply, and gives up this instance.
    safe fn panicked();
}

/// Exports functions that return an [`Outcome`]. JavaScript gets its number, or -1 with the error as the reply.
macro_rules! export {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $kind:ty),*) $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($($parameter: $kind),*) -> i32 {
            fn run($($parameter: $kind),*) -> $crate::boundary::Outcome<impl $crate::boundary::Status> $body
            let status = run($($parameter),*).map_or_else($crate::boundary::failed, $crate::boundary::Status::status);
            $crate::boundary::keep_room();
            status
        }
    )*};
}
pub(crate) use export;

/// Once the memory has grown, makes room for a quarter more. The allocator asks for only a page at a time, and for each
/// growth V8 may collect all its garbage.
pub fn keep_room() {
    const PAGE: usize = 1 << 16;
    const MOST_PAGES: usize = 2048;
    let pages = core::arch::wasm32::memory_size::<0>;
    if pages() != PAGES.get() {
        _ = std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact((pages() / 4).min(MOST_PAGES) * PAGE);
        PAGES.set(pages());
    }
}

/// What a call can give back as its number.
pub trait Status {
    fn status(self) -> i32;
}

impl Status for () {
    fn status(self) -> i32 {
        0
    }
}

impl Status for u32 {
    fn status(self) -> i32 {
        self as i32
    }
}

/// Whether there is an id, which goes to the mailbox.
impl Status for Option<Id> {
    fn status(self) -> i32 {
        self.map(|Id(id)| _ = Mail::default().put_words([id])).is_some().into()
    }
}

#[cold]
pub fn failed(error: Box<dyn std::error::Error>) -> i32 {
    ARGUMENTS.take();
    reply(error.to_string());
    -1
}

/// Gives the address of the mailbox.
#[unsafe(no_mangle)]
pub extern "C" fn start() -> *const u32 {
    std::panic::set_hook(Box::new(|panic| {
        reply(panic.to_string());
        panicked();
    }));
    MAILBOX.with(|mailbox| mailbox.as_ptr().cast())
}

/// Makes room for the bytes of one more argument. Null means that there is none, and drops those before it.
#[unsafe(no_mangle)]
pub extern "C" fn pass(length: usize) -> *mut u8 {
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(length).is_err() {
        ARGUMENTS.take();
        return std::ptr::null_mut();
    }
    bytes.resize(length, 0);
    let address = bytes.as_mut_ptr();
    ARGUMENTS.with_borrow_mut(|arguments| arguments.push_back(bytes));
    address
}

#[unsafe(no_mangle)]
pub extern "C" fn reply_address() -> *const u8 {
    REPLY.with_borrow(|reply| reply.as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn reply_length() -> usize {
    REPLY.with_borrow(Vec::len)
}

#[unsafe(no_mangle)]
pub extern "C" fn release(handle: u32) {
    crate::worlds::LAST.take();
    let released = OBJECTS.with_borrow_mut(|objects| objects.get_mut(handle as usize)?.take());
    VACANT.with_borrow_mut(|vacant| vacant.extend(released.map(|_| handle)));
}

pub fn reply(bytes: impl Into<Vec<u8>>) {
    REPLY.set(bytes.into());
}

/// The next argument.
pub fn bytes() -> Vec<u8> {
    ARGUMENTS.with_borrow_mut(VecDeque::pop_front).unwrap_or_default()
}

/// The next argument, from a `Uint32Array` or a `Float32Array`.
pub fn words<T>(read: impl Fn([u8; 4]) -> T) -> Vec<T> {
    bytes().as_chunks().0.iter().copied().map(read).collect()
}

/// The next argument, as JSON. Its caller never saw that text, so an error gives no place in it.
pub fn json<T: DeserializeOwned>() -> Outcome<T> {
    serde_json::from_slice(&bytes()).map_err(|error| {
        let text = error.to_string();
        text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).into()
    })
}

/// Keeps an object until it is released, and gives its handle.
pub fn hold(object: impl Any) -> u32 {
    OBJECTS.with_borrow_mut(|objects| {
        let free = VACANT.with_borrow_mut(Vec::pop).map_or(objects.len(), |handle| handle as usize);
        objects.resize(objects.len().max(free + 1), None);
        objects[free] = Some(Rc::new(object));
        free as u32
    })
}

pub fn held<T: Any>(handle: u32) -> Option<Rc<T>> {
    OBJECTS.with_borrow(|objects| objects.get(handle as usize)?.clone()?.downcast().ok())
}

/// The error for a handle that names nothing.
pub fn freed() -> Box<dyn std::error::Error> {
    "it has been freed".into()
}

/// A place in the mailbox. Reading and writing both move it on.
#[derive(Default)]
pub struct Mail(usize);

impl Mail {
    #[inline]
    pub fn word(&mut self) -> u32 {
        self.0 += 1;
        MAILBOX.with(|mailbox| mailbox[self.0 - 1].get())
    }

    #[inline]
    pub fn number(&mut self) -> f32 {
        f32::from_bits(self.word())
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    pub fn gaze(&mut self) -> Gaze {
        Gaze { yaw: self.number(), pitch: self.number() }
    }

    pub fn pose(&mut self) -> Pose {
        Pose { position: self.vector(), rotation: Quat::from_array([(); 4].map(|()| self.number())) }
    }

    #[inline(always)]
    fn put_word(&mut self, word: u32) {
        self.0 += 1;
        MAILBOX.with(|mailbox| mailbox[self.0 - 1].set(word));
    }

    #[inline]
    pub fn put_words<const N: usize>(&mut self, words: [u32; N]) -> &mut Self {
        words.iter().for_each(|&word| self.put_word(word));
        self
    }

    #[inline]
    pub fn put<const N: usize>(&mut self, numbers: impl Into<[f32; N]>) -> &mut Self {
        numbers.into().iter().for_each(|number| self.put_word(number.to_bits()));
        self
    }
}

/// An entity's id, -2 for a part of the level, and -1 for nothing.
pub fn solid_number(solid: Option<SolidId>) -> u32 {
    match solid {
        Some(SolidId::Entity(Id(id))) => id,
        Some(_) => -2_i32 as u32,
        None => u32::MAX,
    }
}
