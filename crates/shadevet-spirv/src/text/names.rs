//! Readable names for ids.

use std::fmt::{self, Write};

use hashbrown::HashMap;

use super::definitions::Definitions;
use crate::binary::{Instruction, instructions};
use crate::grammar::{Kind, decoration, op};

/// Keeps a listing's size in step with the module's, since a name is repeated at every use.
const LONGEST_NAME: usize = 100;

/// Distinct names, without the `%`. An id without one goes by its number.
#[derive(Default)]
pub(crate) struct Names(HashMap<u32, String>);

impl Names {
    /// From `OpName` and the like, and for other types and constants from what they are.
    pub(crate) fn of(module: &[u32]) -> Self {
        let mut namer = Namer::with_given(module);
        let mut definitions = Definitions::default();
        for instruction in instructions(module) {
            definitions.add_declaration(instruction);
            if let Some(id) = result(instruction).filter(|&id| !namer.names.has(id))
                && let Some(name) = namer.describe(instruction, &definitions)
            {
                namer.assign(id, identifier(name.bytes()));
            }
        }
        namer.names
    }

    /// The part of [`of`](Self::of) that the module spells out, which is quick to find.
    pub(crate) fn given(module: &[u32]) -> Self {
        Namer::with_given(module).names
    }

    pub(crate) fn has(&self, id: u32) -> bool {
        self.0.contains_key(&id)
    }

    /// The name, or else the number.
    pub(crate) fn get(&self, id: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.0.get(&id) {
            Some(name) => f.write_str(name),
            None => write!(f, "{id}"),
        })
    }
}

impl<'a> FromIterator<(u32, &'a str)> for Names {
    fn from_iter<I: IntoIterator<Item = (u32, &'a str)>>(names: I) -> Self {
        Names(names.into_iter().map(|(id, name)| (id, super::brief(name).into_owned())).collect())
    }
}

struct Namer {
    names: Names,
    /// Each name, with the suffix to try first if it is wanted again.
    taken: HashMap<String, usize>,
}

impl Namer {
    fn with_given(module: &[u32]) -> Self {
        // Growing a table costs more than filling it, so these start at their usual size.
        let usual = module.len() / 64;
        let names = Names(HashMap::with_capacity(usual));
        let mut namer = Namer { names, taken: HashMap::with_capacity(usual) };
        // The instruction that names each id that is still to be defined.
        let mut pending = HashMap::with_capacity(usual);
        for instruction in instructions(module) {
            let word = |index: usize| instruction.word(index);
            match instruction.opcode() {
                op::EntryPoint => pending.extend([(word(2), instruction)]),
                op::Name if word(2) & 0xFF != 0 => pending.extend([(word(1), instruction)]),
                op::Decorate if word(2) == decoration::BuiltIn.word() => {
                    pending.entry(word(1)).or_insert(instruction);
                }
                _ => {
                    if let Some(id) = result(instruction)
                        && let Some(naming) = pending.remove(&id)
                    {
                        namer.assign(id, given_name(naming));
                    }
                }
            }
        }
        namer
    }

    /// A name for a type or a constant, in the style of `spirv-dis`.
    fn describe(&self, instruction: Instruction<'_>, definitions: &Definitions) -> Option<String> {
        let [first, second, third] = [1, 2, 3].map(|index| instruction.word(index));
        let name = |id| self.names.get(id);
        Some(match instruction.opcode() {
            op::TypeVoid => "void".into(),
            op::TypeBool => "bool".into(),
            op::TypeInt => match (["char", "short", "int", "long"].iter().zip([8, 16, 32, 64]))
                .find(|c| c.1 == second)
            {
                Some((name, _)) => format!("{}{name}", if third == 0 { "u" } else { "" }),
                None => format!("{}{second}", if third == 0 { "u" } else { "i" }),
            },
            op::TypeFloat if instruction.words.len() > 3 => {
                enumerant(Kind::FPEncoding, third).into()
            }
            op::TypeFloat => match second {
                16 => "half".into(),
                32 => "float".into(),
                64 => "double".into(),
                width => format!("fp{width}"),
            },
            op::TypeVector => format!("v{third}{}", name(second)),
            op::TypeMatrix => format!("mat{third}{}", name(second)),
            op::TypeArray => format!("_arr_{}_{}", name(second), name(third)),
            op::TypeRuntimeArray => format!("_runtimearr_{}", name(second)),
            op::TypeStruct => format!("_struct_{first}"),
            op::TypePointer => {
                format!("_ptr_{}_{}", enumerant(Kind::StorageClass, second), name(third))
            }
            op::TypeUntypedPointerKHR => format!("_ptr_{}", enumerant(Kind::StorageClass, second)),
            op::ConstantTrue => "true".into(),
            op::ConstantFalse => "false".into(),
            op::Constant => {
                let value = definitions
                    .literal_type(op::Constant, first)?
                    .print(&instruction.words[3..])?;
                format!("{}_{}", name(first), value.replace('-', "n"))
            }
            _ => return None,
        })
    }

    fn assign(&mut self, id: u32, mut name: String) {
        let stem = name.len();
        let mut next_suffix = None;
        while let Some(&first) = self.taken.get(&name) {
            let suffix = next_suffix.unwrap_or(first);
            name.truncate(stem);
            _ = write!(name, "_{suffix}");
            next_suffix = Some(suffix + 1);
        }
        if let Some(next) = next_suffix {
            *self.taken.entry_ref(&name[..stem]).or_default() = next;
        }
        self.taken.insert(name.clone(), 0);
        self.names.0.entry(id).or_insert(name);
    }
}

fn result(instruction: Instruction<'_>) -> Option<u32> {
    instruction.result_word().map(|index| instruction.words[index])
}

fn given_name(naming: Instruction<'_>) -> String {
    match naming.opcode() {
        op::EntryPoint => identifier(naming.bytes(3)),
        op::Name => identifier(naming.bytes(2)),
        _ => format!("gl_{}", enumerant(Kind::BuiltIn, naming.word(3))),
    }
}

/// UTF-8 text, with `_` for each character that may not stand in a name.
fn identifier(text: impl Iterator<Item = u8>) -> String {
    let starts_character = |byte: &u8| byte & 0xC0 != 0x80;
    let mut name = String::with_capacity(24);
    for byte in text.filter(starts_character).take(LONGEST_NAME) {
        name.push(if byte.is_ascii_alphanumeric() { byte.into() } else { '_' });
    }

    // Digits alone would be another id's number.
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        name.insert(0, '_');
    }
    name
}

fn enumerant(kind: Kind, value: u32) -> &'static str {
    kind.enumerant(value).map_or("unknown", |enumerant| enumerant.name)
}
