//! Explores an app from a program of your own: `cargo run --example check_a_page -- http://127.0.0.1:3000/`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target = std::env::args().nth(1).ok_or("give an address, or an HTML file")?;
    let run = statewalk::Explorer::new(target).steps(200).run()?;
    println!("{} screens; the report is {}", run.screens(), run.report().display());
    for finding in run.findings() {
        println!("{}: {}", finding.kind(), finding.message());
        finding.steps().iter().for_each(|step| println!("  {step}"));
    }
    println!("The user can always get home: {}", run.check("AG EF home")?.holds());
    Ok(())
}
