// Written by write_guard.py from a release. Never edit it: mend the library instead.
const _: () = { use g::link::Signals as _; };
const _: () = { fn f(v: g::link::Signals) { if let g::link::Signals { .. } = v { } } };
const _: () = { fn f() -> std::io::Result<g::link::Signals> { <g::link::Signals>::catch() } };
const _: () = { fn f<'s, >(a0: &'s g::link::Signals) -> bool { <g::link::Signals>::caught(a0) } };
const _: () = { fn f(a0: g::link::Signals) { <g::link::Signals>::pass_on(a0) } };
const _: () = { fn f(v: g::link::Signals) -> impl std::marker::Send { v } };
const _: () = { fn f(v: g::link::Signals) -> impl std::marker::Sync { v } };
const _: () = { fn f(v: g::link::Signals) -> impl std::marker::Unpin { v } };
const _: () = { fn f(v: g::scene::Up) -> impl clap::ValueEnum { v } };
