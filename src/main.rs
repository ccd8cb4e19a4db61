fn main() -> std::process::ExitCode {
    nodedescd::cli::main().into()
}
