
#[allow(warnings)]
fn MARK(n: usize) {
    extern crate std as s;
    s::thread_local!(static SEEN: s::cell::RefCell<[bool; SIZE]> = s::cell::RefCell::new([false; SIZE]));
    if SEEN.try_with(|seen| s::mem::replace(&mut seen.borrow_mut()[n], true)).unwrap_or(true) {
        return;
    }
    // Each test has a thread of its name. Nothing runs when a file is loaded, so this stands for that too.
    let lines = s::format!("0 \n{} {}\n", n, s::thread::current().name().unwrap_or(""));
    let _ = s::fs::OpenOptions::new().append(true).open(LOG).and_then(|mut log| s::io::Write::write_all(&mut log, lines.as_bytes()));
}
