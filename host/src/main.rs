fn main() -> std::process::ExitCode {
    hookrein::cli::main()
}
