//! The `.map` files of level editors, and the loop of editing and tuning a level while it is played.

mod drawing;
mod entities;
mod fixture;
mod reading;
#[cfg(unix)]
mod refereed;
mod seat;
