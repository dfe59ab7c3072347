//! The host's own game: its input, its state, its commands and its systems.

use std::{
    ffi::{c_char, c_void},
    mem::MaybeUninit,
    sync::{Arc, Mutex},
};

use gardariki_core::{
    collision::Id,
    scene::Stage,
    simulation::{Command, Input, Phase, Refusal, Simulation},
};

use crate::{
    GkSimulation, GkStatus,
    boundary::{User, array, copy_out, fill, given, sized, utf8},
    entities::{apply, component},
    handles::Handle,
    simulation::Hosted,
    status::{bad_value, guarded},
};

/// After the commands, and before anything moves.
pub const GK_PHASE_START: u32 = 0;
/// After the cameras: for acting on the tick's events.
pub const GK_PHASE_END: u32 = 1;
/// After movers, rigid bodies and minds, and before characters move.
pub const GK_PHASE_BEFORE_CHARACTERS: u32 = 2;
/// After characters have moved, and before their events, triggers and harm.
pub const GK_PHASE_AFTER_CHARACTERS: u32 = 3;

/// What the component of a host's bytes, and the command that sets it, are called in files.
const DATA: &str = "gk_data";

/// Buttons and axes that mean nothing to the library, for your systems to read.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkInput {
    /// Set by gk_input_default.
    pub size: usize,
    /// A bit for each button that is held.
    pub buttons: u64,
    /// When it is read in a system: the buttons that have gone down in this tick.
    pub pressed: u64,
    /// Any finite numbers.
    pub axes: [f32; 8],
}

/// Fills `input`, which has `size` bytes, with nothing pressed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_input_default(input: *mut GkInput, size: usize) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(input, size, GkInput { size, ..GkInput::default() }) })
}

/// Sets an entity's input. It holds until it is replaced, and is recorded as an intent is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_set_input(simulation: GkSimulation, id: u32, input: *const GkInput) -> GkStatus {
    apply(simulation, None, || {
        // SAFETY: the caller vouches for the pointer.
        let (theirs, mut input) = (unsafe { sized(input, "input") }?, Input::default());
        (input.buttons, input.axes) = (theirs.buttons, theirs.axes);
        Ok(Command::Input { id: Id(id), input })
    })
}

/// Fills `input`, which has `size` bytes, with an entity's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_input(
    simulation: GkSimulation,
    id: u32,
    input: *mut GkInput,
    size: usize,
) -> GkStatus {
    simulation.call(|Hosted { simulation, .. }| {
        let ours: Input = simulation.get(component(simulation, id)?).unwrap_or_default();
        let pressed = (0..u64::BITS).map(|button| u64::from(ours.pressed(button)) << button).sum();
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(input, size, GkInput { size, buttons: ours.buttons, pressed, axes: ours.axes }) }
    })
}

/// Lets entities hold a host's bytes.
pub(crate) fn prepare(simulation: &mut Simulation) -> Result<(), Refusal> {
    simulation.register::<Vec<u8>>(DATA)?;
    simulation.add_command(DATA, |simulation, (id, bytes): (Id, Vec<u8>)| {
        let entity = simulation.get::<Id>(id).and_then(|id| simulation.entity(id));
        _ = simulation.world_mut().insert_one(entity.ok_or(Refusal::NoSuchEntity(id))?, bytes);
        Ok(None)
    })
}

/// Keeps bytes of yours on an entity. They are saved, rolled back, hashed and replayed with it, so zero any padding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_set_data(
    simulation: GkSimulation,
    id: u32,
    bytes: *const c_void,
    length: usize,
) -> GkStatus {
    // SAFETY: the caller vouches for the array.
    apply(simulation, None, || {
        Ok(Command::host(DATA, &(Id(id), unsafe { array(bytes.cast::<u8>(), length, "bytes") }?))?)
    })
}

/// Copies as many of an entity's bytes as fit in `room`, and gives how many it has: none, until they are set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_data(
    simulation: GkSimulation,
    id: u32,
    bytes: *mut c_void,
    room: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    guarded(|| {
        let data: Vec<u8> = simulation
            .with(|Hosted { simulation, .. }| Ok(simulation.get(component(simulation, id)?).unwrap_or_default()))?;
        let length = given(length, "length")?;
        // SAFETY: the caller vouches for the room.
        unsafe { copy_out(&data[..data.len().min(room)], bytes, room) }?;
        length.write(data.len());
        Ok(())
    })
}

/// Gives a callback a handle of its own to a simulation, whose first handle is busy with the call that led there.
struct Lender {
    /// Holds a stand-in, which changes places with the simulation for the length of a callback.
    hosted: Arc<Mutex<Hosted>>,
}

impl Lender {
    fn new() -> Self {
        let mut hosted = Hosted::new(Simulation::bare(&Stage::empty()));
        hosted.is_lent = true;
        Self { hosted: Arc::new(Mutex::new(hosted)) }
    }

    /// A handler that sends its own command finds the stand-in gone, and gets `None`.
    fn lend<T>(&self, simulation: &mut Simulation, callback: impl FnOnce(GkSimulation) -> T) -> Option<T> {
        let mut hosted = self.hosted.try_lock().ok()?;
        std::mem::swap(simulation, &mut hosted.simulation);
        hosted.note_events();
        drop(hosted);
        let handle = GkSimulation::sharing(self.hosted.clone());
        let result = callback(handle);
        _ = handle.destroy();
        // A panic within the callback's calls has broken the simulation, which its first handle must learn.
        std::mem::swap(simulation, &mut self.hosted.lock().expect("a call within a callback failed").simulation);
        Some(result)
    }
}

/// Calls `system` in every tick, in a GK_PHASE_. Its `simulation` is a handle that lasts for that call; use no other.
///
/// What it does is not recorded, since a replay calls it again. Keep its state in gk_simulation_set_data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_system(
    simulation: GkSimulation,
    phase: u32,
    system: Option<unsafe extern "C" fn(user: *mut c_void, simulation: GkSimulation)>,
    user: *mut c_void,
) -> GkStatus {
    guarded(|| {
        let phase = match phase {
            GK_PHASE_START => Phase::Start,
            GK_PHASE_END => Phase::End,
            GK_PHASE_BEFORE_CHARACTERS => Phase::BeforeCharacters,
            GK_PHASE_AFTER_CHARACTERS => Phase::AfterCharacters,
            other => return Err(bad_value(format_args!("`phase` is {other}"))),
        };
        let (system, user, lender) = (given(system, "system")?, User(user), Lender::new());
        // SAFETY: the caller vouches for the callback.
        let run =
            move |simulation: &mut Simulation| _ = lender.lend(simulation, |own| unsafe { system(user.get(), own) });
        simulation.change(|hosted| hosted.simulation.add_system(phase, run))
    })
}

/// Has `handler` carry out each command of yours that is sent under `name`. It is called as a system is, and returns
/// false to refuse, before it has changed anything. The bytes may come from a replay or a viewer, so check them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_add_handler(
    simulation: GkSimulation,
    name: *const c_char,
    handler: Option<
        unsafe extern "C" fn(user: *mut c_void, simulation: GkSimulation, bytes: *const c_void, length: usize) -> bool,
    >,
    user: *mut c_void,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the text.
        let (name, handler) = (unsafe { utf8(name, "name") }?, given(handler, "handler")?);
        let (user, lender, refusal) = (User(user), Lender::new(), format!("the handler of `{name}` has refused"));
        let run = move |simulation: &mut Simulation, bytes: Vec<u8>| {
            // SAFETY: the caller vouches for the callback, and the bytes outlive the call.
            let call = |own| unsafe { handler(user.get(), own, bytes.as_ptr().cast(), bytes.len()) };
            lender
                .lend(simulation, call)
                .filter(|&done| done)
                .map(|_| None)
                .ok_or_else(|| Refusal::BadValue(refusal.clone()))
        };
        simulation.with(|hosted| Ok(hosted.simulation.add_command(name, run)?))
    })
}

/// Carries out a command of yours, which is recorded as the library's are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_send(
    simulation: GkSimulation,
    name: *const c_char,
    bytes: *const c_void,
    length: usize,
) -> GkStatus {
    apply(simulation, None, || {
        // SAFETY: the caller vouches for the text and the array.
        Ok(unsafe { Command::host(utf8(name, "name")?, array(bytes.cast::<u8>(), length, "bytes")?) }?)
    })
}
