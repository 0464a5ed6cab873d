fn main() -> std::process::ExitCode {
    statewalk::command::main()
}
