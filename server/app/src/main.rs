fn main() -> std::process::ExitCode {
    ll_analyzer::main()
}
