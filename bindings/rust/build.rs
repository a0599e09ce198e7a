//! Links the installed library. Without pkg-config, the linker's own folders are searched.

use std::{env, path::PathBuf, process::Command};

fn pkg_config_variable(name: &str) -> Option<PathBuf> {
    let program = env::var_os("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into());
    let output = Command::new(program).args(["--variable", name, "pitchcopy"]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

fn main() {
    for variable in ["PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"] {
        println!("cargo:rerun-if-env-changed={variable}");
    }
    // Cargo keeps this script's answer until a file that it names changes, and runs it again at
    // each build while such a file is missing. So a failed lookup names one that never exists, and
    // a successful one names the files that it rests on.
    let answer_rests_on = match pkg_config_variable("libdir").zip(pkg_config_variable("pcfiledir"))
    {
        Some((libraries, descriptions)) => {
            println!("cargo:rustc-link-search=native={}", libraries.display());
            vec![libraries.join("libpitchcopy.so"), descriptions.join("pitchcopy.pc")]
        }
        None => vec!["pitchcopy-was-not-found".into()],
    };
    for file in answer_rests_on {
        println!("cargo:rerun-if-changed={}", file.display());
    }
    println!("cargo:rustc-link-lib=dylib=pitchcopy");
}
