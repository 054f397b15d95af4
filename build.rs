fn main() {
    // These folders are embedded in the binary.
    println!("cargo::rerun-if-changed=scripts");
    println!("cargo::rerun-if-changed=patterns");
    // A C module such as lpeg finds Lua's API among the symbols that the binary exports.
    match std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default().as_str() {
        "linux" | "freebsd" => {
            println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=lua*")
        }
        "macos" => println!("cargo::rustc-link-arg-bins=-Wl,-export_dynamic"),
        _ => {}
    }
}
