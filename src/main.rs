fn main() -> std::process::ExitCode {
    omilink::cli::main()
}
