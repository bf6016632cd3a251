fn main() -> std::process::ExitCode {
    clawhooks::cli::main()
}
