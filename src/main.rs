/// libtorch allocates for every small operation, and the system's allocator is slow at that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let status = omilink::internal::cli::main();
    // Everything is written by now. An ordinary exit would spend 50 ms on taking libtorch apart.
    signal_hook::low_level::exit(status.into())
}
