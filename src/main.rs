fn main() -> std::process::ExitCode {
    gridlab::run(std::env::args_os())
}
