//! Modules. Those of the project are read and walked; any other is only a name.

use super::Language;
use super::evaluate::Evaluator;
use super::frames::{Frame, Role};
use super::object::{FrameId, Kind, Object};
use super::syntax;
use crate::base::paths;
use crate::model::Node;
use crate::shell::state::place::Last;
use crate::shell::table::Run;
use crate::shell::value::{Value, folder_name, is_known};

/// Bytes of a file of code that is read.
const FILE_BYTES: u64 = 256 << 10;
/// Modules of the project that one program's imports are followed into.
const MODULES: usize = 16;

const SCRIPT_ENDINGS: [&str; 7] = ["", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"];

/// The resolved path and the text of a file of code, unless it is too long or belongs to an installed package.
pub fn source(run: &mut Run, path: &str) -> Option<(String, String)> {
    let place = run.shell.place(path, Last::Followed).filter(|place| place.node == Node::File)?;
    let resolved =
        place.exact().filter(|path| !path.contains("/node_modules/") && !path.contains("/site-packages/"))?;
    let text = match run.shell.written_text(path) {
        Some(written) => written.known()?.to_owned(),
        None if run.shell.disk.size(resolved)? > FILE_BYTES => return None,
        None => run.shell.small_file(resolved)?,
    };
    Some((resolved.to_owned(), text))
}

pub fn first_file(run: &mut Run, folder: &str, names: impl IntoIterator<Item = String>) -> Option<String> {
    let can_look = run.shell.sees_disk() && is_known(folder);
    let mut found = names.into_iter().filter(|_| can_look).map(|name| run.shell.disk.resolve(folder, &name, true));
    found.find(|(_, node)| *node == Node::File).map(|(path, _)| path)
}

impl Evaluator<'_, '_, '_> {
    /// A frame with the variables that the interpreter gives a module.
    pub fn new_module(&mut self, name: &str, file: Option<&str>) -> FrameId {
        let frame = Frame { role: Role::Module, name: name.into(), file: file.map(Into::into), ..Frame::default() };
        let id = self.frames.add(frame);
        self.modules.extend(file.map(|file| (file.to_owned(), id)));
        let (folder, path) = (Object::text(self.folder_of(file)), file.map(Object::text).unwrap_or_default());
        let variables = if self.language == Language::Python {
            vec![("__name__", Object::text(name)), ("__file__", path)]
        } else {
            let module = self.frames.add(Frame { role: Role::Instance, name: "module".into(), ..Frame::default() });
            let exports = Object::of(Kind::Namespace(id));
            self.frames.put(module, "exports", Some(exports.clone()));
            let is_main = Object::bool(Some(name == "__main__"));
            let meta =
                [("url", &path), ("filename", &path), ("dirname", &folder), ("dir", &folder), ("main", &is_main)];
            let meta = Object::list(meta.into_iter().map(|(key, value)| (Some(key.into()), value.clone())).collect());
            let module = Object::of(Kind::Namespace(module));
            vec![
                ("module", module),
                ("exports", exports),
                ("import.meta", meta),
                ("__dirname", folder),
                ("__filename", path),
            ]
        };
        variables.into_iter().for_each(|(name, value)| _ = self.frames.put(id, name, Some(value)));
        id
    }

    fn folder_of(&self, file: Option<&str>) -> String {
        file.map_or(self.run.shell.scope.cwd(), folder_name).to_owned()
    }

    pub fn is_loading_javascript(&self) -> bool {
        let is_imported = self.frames.module().is_some_and(|module| module.name != "__main__");
        self.language.is_javascript() && is_imported && !self.frames.is_in_function()
    }

    pub fn import(&mut self, name: &str) -> Object {
        let loaded = self.find_module(name).and_then(|file| self.load_module(name, &file));
        if loaded.is_none() && name.starts_with(['.', '/']) {
            self.unknown.get_or_insert_default().push(Value::new(name));
        }
        let Some(id) = loaded else {
            return Object::name(name.trim_start_matches("node:"));
        };
        let exported = match self.frames.variable(id, "module").map(|module| &module.kind) {
            Some(Kind::Namespace(module)) if self.language.is_javascript() => self.frames.variable(*module, "exports"),
            _ => None,
        };
        exported.cloned().unwrap_or_else(|| Object::of(Kind::Namespace(id)))
    }

    fn find_module(&mut self, name: &str) -> Option<String> {
        let here = self.folder_of(self.frames.module().and_then(|module| module.file.as_deref()));
        if self.language.is_javascript() {
            // TypeScript imports a file by the name that it has once it is compiled.
            let names = SCRIPT_ENDINGS.iter().map(|ending| format!("{name}{ending}"));
            let names = names.chain(name.strip_suffix(".js").map(|stem| format!("{stem}.ts")));
            return first_file(
                self.run,
                &here,
                names.filter(|_| name.starts_with(['.', '/']) && !name.ends_with(".json")),
            );
        }
        let dotted = name.trim_start_matches('.');
        if self.language != Language::Python || (dotted == name && super::library::is_standard_module(name)) {
            return None;
        }
        let stem = dotted.replace('.', "/");
        let names = [format!("./{stem}.py"), format!("./{stem}/__init__.py")];
        let (main, cwd) =
            (self.folder_of(self.frames.get(0).and_then(|main| main.file.as_deref())), self.folder_of(None));
        let folders = match name.len() - dotted.len() {
            0 => vec![main, format!("{cwd}/src"), cwd],
            dots => vec![paths::ancestors(&here).nth(dots - 1)?.to_owned()],
        };
        folders.iter().find_map(|folder| first_file(self.run, folder, names.clone()))
    }

    fn load_module(&mut self, name: &str, file: &str) -> Option<FrameId> {
        if let Some(id) = self.modules.get(file) {
            return Some(*id);
        }
        // Its effects are not all known, whatever the walk finds.
        self.unknown.get_or_insert_default();
        if self.modules.len() > MODULES {
            return None;
        }
        // A package's `__init__.py` is often empty.
        let text = source(self.run, file).map(|(_, text)| text).unwrap_or_default();
        let program = syntax::parse_file(&self.run.shell.disk, self.language.for_file(file), &text);
        let id = self.new_module(name, Some(file));
        let (importer, is_cut) = (std::mem::replace(&mut self.frames.current, id), self.is_cut);
        self.in_file(file, |evaluator| evaluator.program(&program));
        (self.frames.current, self.leaving) = (importer, None);
        self.is_cut = is_cut;
        Some(id)
    }

    /// Walks code from a file, of which only what is sure counts even if inline code leads to it.
    pub fn in_file<T>(&mut self, file: &str, walk: impl FnOnce(&mut Self) -> T) -> T {
        let was_file = std::mem::replace(&mut self.is_file, true);
        self.run.shell.running_files.push(file.into());
        let result = walk(self);
        self.run.shell.running_files.pop();
        self.is_file = was_file;
        result
    }

    /// `from package import name`, where the name is a module of the package.
    pub fn submodule(&mut self, package: &str, name: &str) -> Option<Object> {
        let whole = if package.ends_with('.') { format!("{package}{name}") } else { format!("{package}.{name}") };
        let file = (self.language == Language::Python).then(|| self.find_module(&whole))??;
        self.load_module(&whole, &file).map(|id| Object::of(Kind::Namespace(id)))
    }
}
