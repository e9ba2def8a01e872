//! One permutation of a unit: the options that it has, and compiling it.

use std::hash::Hash;

use shadewright::{Diagnostic, Files, Language, Module};
use shadewright_options::{self as options, Reading};
use xxhash_rust::xxh3::Xxh3Default;

use crate::matrix::Permutation;
use crate::{Cause, Failure, Project, Unit};

pub(crate) struct Job<'a> {
    /// Its unit's position in the project.
    pub(crate) owner: usize,
    pub(crate) unit: &'a Unit,
    pub(crate) permutation: Permutation,
}

/// A job's files, by their names within it, and its warnings.
pub(crate) struct Product {
    pub(crate) files: Vec<(String, Vec<u8>)>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Project {
    pub(crate) fn jobs(&self) -> Vec<Job<'_>> {
        let of_unit = |(owner, unit)| Unit::permutations(unit).map(move |permutation| Job { owner, unit, permutation });
        self.units.iter().enumerate().flat_map(of_unit).collect()
    }
}

impl Unit {
    fn permutations(&self) -> impl Iterator<Item = Permutation> {
        self.matrix.permutations()
    }

    /// WGSL has no macros, so its matrix fixes overrides.
    pub(crate) fn is_wgsl(&self) -> bool {
        self.stages
            .iter()
            .all(|stage| self.reading.language.or_else(|| Language::from_path(&stage.path)) == Some(Language::Wgsl))
    }

    /// A permutation's values take the place of the defines that have their names.
    pub(crate) fn reading_of(&self, permutation: &Permutation) -> Reading {
        let (mut reading, is_wgsl) = (self.reading.clone(), self.is_wgsl());
        let list = if is_wgsl { &mut reading.overrides } else { &mut reading.defines };
        for (name, value) in self.matrix.values(permutation) {
            list.retain(|(own, _)| own != name);
            list.extend(if is_wgsl { Some(value.text()) } else { value.body() }.map(|text| (name.into(), text.into())));
        }
        reading
    }

    /// The path in the output folder of a file that is the same in all permutations.
    pub(crate) fn path_of(&self, file: &str) -> String {
        format!("{}/{}{}{file}", self.target_name, self.name, if self.is_pipeline { '/' } else { '.' })
    }
}

impl Job<'_> {
    /// A hash of all that its result depends on, other than the contents of files.
    pub(crate) fn key(&self) -> u128 {
        let (unit, mut hasher) = (self.unit, Xxh3Default::new());
        (unit.is_pipeline, unit.has_reflection, &unit.flags, &unit.host_flags).hash(&mut hasher);
        unit.hosts.iter().map(|host| host.name()).collect::<Vec<_>>().hash(&mut hasher);
        unit.stages.iter().map(|it| (&it.path, it.stage, &it.entry)).collect::<Vec<_>>().hash(&mut hasher);
        unit.matrix.values(&self.permutation).for_each(|value| value.hash(&mut hasher));
        hasher.digest128()
    }

    /// The bytes of each stage's file.
    pub(crate) fn load(&self, files: &dyn Files) -> Result<Vec<Vec<u8>>, Failure> {
        let read = |path: &String| files.read(path).map_err(|error| Failure::cannot("read", path.as_ref(), &error));
        self.unit.stages.iter().map(|stage| read(&stage.path)).collect()
    }

    pub(crate) fn run(&self, files: &dyn Files) -> Result<Product, Failure> {
        let (unit, contents, reading) = (self.unit, self.load(files)?, self.unit.reading_of(&self.permutation));
        let product = if unit.is_pipeline {
            let stages: Vec<_> = unit.stages.iter().zip(contents.iter().map(Vec::as_slice)).collect();
            options::link(&stages, &reading, files, &unit.target).map(|pipeline| Product {
                files: options::pipeline_files(&pipeline, &unit.hosts, &unit.host_options),
                warnings: pipeline.warnings,
            })
        } else {
            self.compile(&reading.source(&unit.stages[0].path, &contents[0], files))
                .map_err(|error| error.diagnostics().to_vec())
        };
        product.map_err(|diagnostics| Failure { cause: Cause::Shader, diagnostics })
    }

    fn compile(&self, source: &shadewright::Source<'_>) -> Result<Product, shadewright::Error> {
        let (unit, extension) = (self.unit, self.unit.language.extension());
        if !unit.has_reflection && unit.hosts.is_empty() {
            let output = shadewright::compile(source, &unit.target)?;
            return Ok(Product {
                files: vec![(extension.into(), output.to_bytes())],
                warnings: output.warnings().into(),
            });
        }
        let module = Module::read_for(source, &unit.target)?;
        let (output, reflection) = (module.write(&unit.target)?, module.reflect(&unit.target)?);
        let mut files = vec![(extension.into(), output.to_bytes())];
        files.extend(unit.has_reflection.then(|| ("json".into(), reflection.to_json().into())));
        files.extend(
            unit.hosts.iter().map(|host| (host.extension().into(), host.write(&reflection, &unit.host_options).into())),
        );
        Ok(Product { files, warnings: [module.warnings(), output.warnings()].concat() })
    }
}
