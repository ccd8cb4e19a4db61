fn main() -> std::process::ExitCode {
    nodedescd::app::main().into()
}
