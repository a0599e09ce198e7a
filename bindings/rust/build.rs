//! Links the installed library. Without pkg-config, the linker's own folders are searched.

use std::{env, process::Command};

fn main() {
    for variable in ["PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"] {
        println!("cargo:rerun-if-env-changed={variable}");
    }
    let answer = Command::new(env::var_os("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into()))
        .args(["--variable=libdir", "pitchcopy"])
        .output();
    if let Some(output) = answer.ok().filter(|output| output.status.success()) {
        let folder = String::from_utf8_lossy(&output.stdout);
        println!("cargo:rustc-link-search=native={}", folder.trim());
    }
    println!("cargo:rustc-link-lib=dylib=pitchcopy");
}
