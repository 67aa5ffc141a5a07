//! What one invocation tells another about an item, as words with spaces between them.

use std::fmt::Display;
use std::rc::Rc;
use std::str::{FromStr, SplitWhitespace};

use crate::facts::Facts;
use crate::ir::{Constant, Obstacle, Operand, Shape};
use crate::types::{Enum, Names, Scalar, Template, Type};

pub enum Export {
    /// A ufunc or helper.
    Function(Vec<Signature>),
    /// No kernel can call one.
    Reduction,
    /// A struct, enum or alias.
    Type(Template),
    Constant(Evaluated),
}

/// One instance of a ufunc or exported helper.
pub struct Signature {
    pub generics: Vec<Type>,
    pub arguments: Vec<Type>,
    pub result: Type,
    /// The suffix of its generated items.
    pub symbol: String,
    pub facts: Facts,
}

/// The value of a constant expression, flattened.
#[derive(Clone)]
pub struct Evaluated {
    pub ty: Type,
    pub value: Vec<Operand>,
}

impl Export {
    pub fn encode(&self) -> String {
        match self {
            Export::Function(signatures) => format!("fn {}", list(signatures, signature)),
            Export::Reduction => "reduction".into(),
            Export::Type(Template { generics, ty }) => {
                format!("type {} {}", list(generics, String::clone), words(ty))
            }
            Export::Constant(Evaluated { ty, value }) => {
                let scalars = value.iter().flat_map(|slot| match slot {
                    Operand::Array(all) => all.to_vec(),
                    one => one.constant().into_iter().collect(),
                });
                let bits: String = scalars.map(|scalar| format!(" {}", scalar.bits)).collect();
                format!("const {}{bits}", words(ty))
            }
        }
    }

    pub fn decode(text: &str) -> Option<Export> {
        let mut reader = Reader(text.split_whitespace());
        Some(match reader.0.next()? {
            "fn" => Export::Function(reader.list(Reader::signature)?),
            "reduction" => Export::Reduction,
            "type" => {
                Export::Type(Template { generics: reader.list(Reader::word)?, ty: reader.ty()? })
            }
            "const" => Export::Constant(reader.constant()?),
            _ => return None,
        })
    }
}

/// The number of items, then each.
fn list<T, D: Display>(items: &[T], describe: impl Fn(&T) -> D) -> String {
    let each: String = items.iter().map(|item| format!(" {}", describe(item))).collect();
    format!("{}{each}", items.len())
}

fn signature(Signature { generics, arguments, result, symbol, facts }: &Signature) -> String {
    let Facts { asserts, loops, looks_up, obstacle } = facts;
    let obstacle = match obstacle {
        Some(Obstacle::ComputedStore) => "store",
        Some(Obstacle::LongArray) => "array",
        None => "none",
    };
    format!(
        "{symbol} {asserts} {loops} {looks_up} {obstacle} {} {} {}",
        list(generics, words),
        list(arguments, words),
        words(result)
    )
}

fn words(ty: &Type) -> String {
    match ty {
        Type::Complex(part) => format!("complex {}", words(part)),
        Type::Tuple(fields) => format!("tuple {}", list(fields, words)),
        Type::Struct(names, arguments, fields) => {
            let (name, names) = (&names.name, list(&names.fields, String::clone));
            format!("struct {name} {names} {} {}", list(arguments, words), list(fields, words))
        }
        Type::Enum(declared) => {
            let variants = list(&declared.variants, |(name, value)| format!("{name} {value}"));
            format!("enum {} {variants}", declared.name)
        }
        Type::Array(element, length) => format!("array {} {}", words(element), words(length)),
        Type::Table(element) => format!("table {}", words(element)),
        Type::Variable(name) => format!("variable {name}"),
        Type::Scalar(_) | Type::Length(_) | Type::Unknown(_) | Type::Invalid => ty.to_string(),
    }
}

struct Reader<'a>(SplitWhitespace<'a>);

impl Reader<'_> {
    fn word<T: FromStr>(&mut self) -> Option<T> {
        self.0.next()?.parse().ok()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.word::<usize>()?).map(|_| item(self)).collect()
    }

    fn signature(&mut self) -> Option<Signature> {
        Some(Signature {
            symbol: self.word()?,
            facts: Facts {
                asserts: self.word()?,
                loops: self.word()?,
                looks_up: self.word()?,
                obstacle: match self.0.next()? {
                    "store" => Some(Obstacle::ComputedStore),
                    "array" => Some(Obstacle::LongArray),
                    _ => None,
                },
            },
            generics: self.list(Self::ty)?,
            arguments: self.list(Self::ty)?,
            result: self.ty()?,
        })
    }

    fn ty(&mut self) -> Option<Type> {
        Some(match self.0.next()? {
            "complex" => Type::complex(self.ty()?),
            "tuple" => Type::Tuple(self.list(Self::ty)?),
            "struct" => {
                let names = Names { name: self.word()?, fields: self.list(Self::word)? };
                Type::Struct(Rc::new(names), self.list(Self::ty)?, self.list(Self::ty)?)
            }
            "enum" => {
                let variant = |reader: &mut Self| Some((reader.word()?, reader.word()?));
                Type::Enum(Rc::new(Enum { name: self.word()?, variants: self.list(variant)? }))
            }
            "array" => Type::Array(self.ty()?.into(), self.ty()?.into()),
            "table" => Type::Table(self.ty()?.into()),
            "variable" => Type::Variable(self.word()?),
            "_" => Type::Invalid,
            word if let Some(scalar) = Scalar::named(word) => scalar.into(),
            word => Type::Length(word.parse().ok()?),
        })
    }

    fn constant(&mut self) -> Option<Evaluated> {
        let (ty, mut value) = (self.ty()?, Vec::new());
        for slot in ty.slots() {
            let mut scalar = || Some(Constant { ty: slot.scalar, bits: self.word()? });
            value.push(match slot.shape {
                Shape::Array(length) => {
                    Operand::Array((0..length).map(|_| scalar()).collect::<Option<_>>()?)
                }
                Shape::One | Shape::Table => scalar()?.into(),
            });
        }
        Some(Evaluated { ty, value })
    }
}
