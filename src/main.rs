//! The `quadrille` program.

fn main() -> std::process::ExitCode {
    quadrille_veripb::install();
    quadrille::run_command_line()
}
