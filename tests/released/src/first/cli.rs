// Written by write_guard.py from a release. Never edit it: mend the library instead.
const _: () = { use g::formats::read_argument as _; };
const _: () = { fn f(a0: &std::path::Path, a1: usize) -> std::io::Result<(std::string::String,std::vec::Vec<u8>,)> { g::formats::read_argument(a0, a1) } };
const _: () = { fn f(v: g::save::ReplayArgs) -> impl clap::Args { v } };
const _: () = { fn f(v: g::scene::Source) -> impl clap::Args { v } };
const _: () = { use g::view::PictureArgs as _; };
const _: () = { fn f(v: g::view::PictureArgs) { if let g::view::PictureArgs { .. } = v { } } };
const _: () = { fn f<'s, >(a0: &'s g::view::PictureArgs) -> (usize,usize,) { <g::view::PictureArgs>::size(a0) } };
const _: () = { fn f<'s, >(a0: &'s g::view::PictureArgs) -> bool { <g::view::PictureArgs>::chooses_view(a0) } };
const _: () = { fn f<'s, >(a0: &'s g::view::PictureArgs, a1: &g::scene::Stage) -> g::view::Viewer { <g::view::PictureArgs>::compose(a0, a1) } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl std::marker::Send { v } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl std::marker::Sync { v } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl std::marker::Unpin { v } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl std::clone::Clone { v } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl std::fmt::Debug { v } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl std::default::Default { v } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl std::cmp::PartialEq { v } };
const _: () = { fn f(v: g::view::PictureArgs) -> impl clap::Args { v } };
