//! The `sheepdog` command. It is all in the library, which the Python package holds too.

// Burn allocates for every tensor, which is slow with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sheepdog::main(std::env::args_os()).into()
}
