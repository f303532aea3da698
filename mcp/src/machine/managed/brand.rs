//! The browsers that can be managed, and where each OS keeps them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::machine::settings::Browser;

pub struct Brand {
    pub browser: Browser,
    pub name: &'static str,
    /// Names the brand in its program's path, and names its profile's folder.
    pub word: &'static str,
    pub site: &'static str,
    linux_programs: &'static [&'static str],
    macos_app: &'static str,
    /// Under Program Files or the user's local data folder.
    windows_program: &'static str,
    /// Where the user's own profiles are, under the OS's folder for that: Linux, macOS, Windows.
    own_data: [&'static str; 3],
}

/// In the order of preference.
pub const BRANDS: [Brand; 4] = [
    Brand {
        browser: Browser::Chrome,
        name: "Chrome",
        word: "chrome",
        site: "https://www.google.com/chrome",
        linux_programs: &["google-chrome-stable", "google-chrome", "/opt/google/chrome/chrome"],
        macos_app: "Google Chrome.app",
        windows_program: r"Google\Chrome\Application\chrome.exe",
        own_data: ["google-chrome", "Google/Chrome", r"Google\Chrome\User Data"],
    },
    Brand {
        browser: Browser::Chromium,
        name: "Chromium",
        word: "chromium",
        site: "https://www.chromium.org/getting-involved/download-chromium",
        linux_programs: &["chromium", "/snap/bin/chromium", "chromium-browser"],
        macos_app: "Chromium.app",
        windows_program: r"Chromium\Application\chrome.exe",
        own_data: ["chromium", "Chromium", r"Chromium\User Data"],
    },
    Brand {
        browser: Browser::Edge,
        name: "Edge",
        word: "edge",
        site: "https://www.microsoft.com/edge",
        linux_programs: &["microsoft-edge-stable", "microsoft-edge", "/opt/microsoft/msedge/msedge"],
        macos_app: "Microsoft Edge.app",
        windows_program: r"Microsoft\Edge\Application\msedge.exe",
        own_data: ["microsoft-edge", "Microsoft Edge", r"Microsoft\Edge\User Data"],
    },
    Brand {
        browser: Browser::Brave,
        name: "Brave",
        word: "brave",
        site: "https://brave.com/download",
        linux_programs: &["brave-browser", "brave", "/opt/brave.com/brave/brave"],
        macos_app: "Brave Browser.app",
        windows_program: r"BraveSoftware\Brave-Browser\Application\brave.exe",
        own_data: [
            "BraveSoftware/Brave-Browser",
            "BraveSoftware/Brave-Browser",
            r"BraveSoftware\Brave-Browser\User Data",
        ],
    },
];

impl Brand {
    pub fn named(browser: Option<Browser>) -> Option<&'static Self> {
        BRANDS.iter().find(|brand| Some(brand.browser) == browser)
    }

    /// The brand that a program's path speaks of last, so that a folder named after another does not count. On
    /// Windows, Chromium's program is chrome.exe too.
    pub fn of(program: &Path) -> &'static Self {
        let path = program.to_string_lossy().to_lowercase().replace(r"\application\chrome.exe", "");
        BRANDS.iter().rev().max_by_key(|brand| path.rfind(brand.word)).expect("there are brands")
    }

    pub fn find(&self, search_path: Option<&OsStr>) -> Option<PathBuf> {
        let places: Vec<PathBuf> = if cfg!(windows) {
            let roots = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(std::env::var_os);
            roots.map(|root| Path::new(&root).join(self.windows_program)).collect()
        } else if cfg!(target_os = "macos") {
            let roots = [PathBuf::from("/")].into_iter().chain(dirs::home_dir());
            roots.map(|root| root.join("Applications").join(self.macos_app)).collect()
        } else {
            self.linux_programs.iter().map(PathBuf::from).collect()
        };
        places.iter().find_map(|place| program_at(place, search_path))
    }

    pub fn own_data_folder(&self) -> Option<PathBuf> {
        let [linux, macos, windows] = self.own_data;
        let folder = if cfg!(windows) {
            windows
        } else if cfg!(target_os = "macos") {
            macos
        } else {
            linux
        };
        Some(dirs::config_local_dir()?.join(folder))
    }
}

/// The program that a path, a macOS app or a name on the search path stands for.
pub fn program_at(place: &Path, search_path: Option<&OsStr>) -> Option<PathBuf> {
    let place = match (place.extension(), place.file_stem()) {
        (Some(extension), Some(name)) if extension == "app" => place.join("Contents/MacOS").join(name),
        _ => place.to_owned(),
    };
    which::which_in(place, search_path, ".").ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_its_brand() {
        for (path, name) in [
            ("/usr/bin/chromium", "Chromium"),
            ("/home/edgerton/bin/google-chrome", "Chrome"),
            (r"C:\Users\a\AppData\Local\Chromium\Application\chrome.exe", "Chromium"),
            (r"C:\Program Files\Google\Chrome\Application\chrome.exe", "Chrome"),
            ("/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge", "Edge"),
            ("/opt/browser", "Chrome"),
        ] {
            assert_eq!(Brand::of(Path::new(path)).name, name, "{path}");
        }
    }
}
