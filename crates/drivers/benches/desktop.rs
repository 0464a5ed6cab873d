//! An observation of Mousepad, beside pyatspi's walk of its tree. Neither waits for the program to come to rest.

#[cfg(target_os = "linux")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::process::Command;
    use std::time::{Duration, Instant};

    use statewalk_drivers::linux::{Desktop, LaunchOptions, Linux, Settings};
    use statewalk_ui::{Cancel, Driver};

    const ROUNDS: usize = 21;
    const TARGET: f64 = 0.2;

    let launch = LaunchOptions {
        command: vec!["mousepad".to_owned()],
        folder: "/".into(),
        has_sandbox: true,
        ..LaunchOptions::default()
    };
    let settings = Settings { hang_after: Duration::from_secs(5), bounds: false, cancel: Cancel::default() };
    let mut driver = Linux::launch(launch, settings)?;
    driver.reset()?;
    let (mut waiting, mut times) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let began = Instant::now();
        let settled = driver.observe()?;
        waiting.push(began.elapsed().as_secs_f64() * 1000.0);
        let began = Instant::now();
        let read = driver.observe_now()?;
        times.push(began.elapsed().as_secs_f64() * 1000.0);
        if read != Some(settled) {
            return Err("a reading with no wait shows something else".into());
        }
    }
    drop(driver);
    times.sort_by(f64::total_cmp);
    waiting.sort_by(f64::total_cmp);

    let (desktop, home) = (Desktop::start(None)?, tempfile::tempdir()?);
    let mut peer = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/walk.py"));
    peer.args([&ROUNDS.to_string(), "mousepad"])
        .env_clear()
        .envs(desktop.variables())
        .env("HOME", home.path());
    let said = peer.output()?;
    let theirs: Vec<f64> =
        String::from_utf8(said.stdout)?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let (ours, &[whole, showing]) = (times[ROUNDS / 2], &theirs[..]) else {
        return Err(String::from_utf8_lossy(&said.stderr).into());
    };
    println!("an observation: {ours:.1} ms; with the wait for calm before it, {:.0} ms", waiting[ROUNDS / 2]);
    println!("pyatspi: {whole:.0} ms for the whole tree, {showing:.0} ms for what is showing");
    if ours > TARGET * whole {
        Err(format!("the target is {TARGET} of the whole tree's time").into())
    } else {
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
fn main() {
    println!("this benchmark needs Linux");
}
