//! Identifiers, interned so that tables can be indexed by them, and the words that the language claims.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::intrinsics::{self, Intrinsic};
use crate::token::{Keyword, Kind, Qualifier};
use crate::types::{self, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(pub(crate) u32);

impl Name {
    /// The empty name.
    pub(crate) const NONE: Name = Name(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Words of HLSL and C++ that ReShade refuses as names, besides the `half` types.
const RESERVED: &str = "asm asm_fragment auto cast catch char class column_major compile const_cast delete double \
    dynamic_cast enum explicit external foreach friend globallycoherent goto inline interface long mutable new \
    noinline operator packed packoffset private protected public register reinterpret_cast restrict row_major sample \
    sampler1DArray sampler2DArray sampler2DMS sampler2DMSArray sampler_state samplerCube samplerCubeArray samplerCUBE \
    samplerRect samplerRECT SamplerState shared short signed sizeof snorm static_cast template Texture1D \
    Texture1DArray Texture2D Texture2DArray Texture2DMS Texture2DMSArray Texture3D textureCUBE TextureCube \
    TextureCubeArray textureRECT this try typedef union unorm unsigned using virtual";

/// What the language makes of a word.
#[derive(Clone, Copy)]
enum Meaning {
    Token(Kind),
    Type(Type),
    Intrinsic(&'static Intrinsic),
}

struct Vocabulary {
    names: Names,
    /// For each of `names`.
    meanings: Vec<Meaning>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let hasher = DefaultHashBuilder::default();
    let mut names = Names { text: String::new(), bounds: vec![0], table: HashTable::with_capacity(3000), hasher };
    let mut meanings = Vec::new();
    let mut add = |word: &str, meaning| {
        names.intern(word);
        meanings.push(meaning);
        debug_assert_eq!(names.len(), meanings.len(), "`{word}` has two meanings");
    };
    add("", Meaning::Token(Kind::Name));
    for &(keyword, word) in Keyword::ALL.iter().chain(&[(Keyword::True, "TRUE"), (Keyword::False, "FALSE")]) {
        add(word, Meaning::Token(keyword.into()));
    }
    for &(qualifier, word) in Qualifier::ALL {
        add(word, Meaning::Token(Kind::Qualifier(qualifier)));
    }
    for word in RESERVED.split(' ') {
        add(word, Meaning::Token(Kind::Reserved));
    }
    for (suffix, _) in types::shape_suffixes() {
        add(&format!("half{suffix}"), Meaning::Token(Kind::Reserved));
    }
    for (word, ty) in types::keywords() {
        add(&word, Meaning::Type(ty));
    }
    for intrinsic in intrinsics::all() {
        add(&intrinsic.name, Meaning::Intrinsic(intrinsic));
    }
    Vocabulary { names, meanings }
});

impl Name {
    fn meaning(self) -> Option<Meaning> {
        VOCABULARY.meanings.get(self.index()).copied()
    }

    /// The token that the parser sees for this word.
    pub(crate) fn kind(self) -> Kind {
        match self.meaning() {
            Some(Meaning::Token(kind)) => kind,
            Some(Meaning::Type(_)) => Kind::TypeName,
            _ => Kind::Name,
        }
    }

    pub(crate) fn as_type(self) -> Option<Type> {
        if let Some(Meaning::Type(ty)) = self.meaning() { Some(ty) } else { None }
    }

    pub(crate) fn as_intrinsic(self) -> Option<&'static Intrinsic> {
        if let Some(Meaning::Intrinsic(intrinsic)) = self.meaning() { Some(intrinsic) } else { None }
    }
}

/// The type that a keyword names.
pub(crate) fn type_named(word: &str) -> Option<Type> {
    VOCABULARY.names.find(word)?.as_type()
}

#[derive(Clone, Debug)]
pub(crate) struct Names {
    text: String,
    /// Name `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Name>,
    hasher: DefaultHashBuilder,
}

impl Default for Names {
    fn default() -> Self {
        VOCABULARY.names.clone()
    }
}

fn spelling<'a>(text: &'a str, bounds: &[u32], name: Name) -> &'a [u8] {
    &text.as_bytes()[bounds[name.index()] as usize..bounds[name.index() + 1] as usize]
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Name> + use<> {
        (1..self.len() as u32).map(Name)
    }

    pub(crate) fn text(&self, name: Name) -> &str {
        &self.text[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize]
    }

    pub(crate) fn find(&self, word: &str) -> Option<Name> {
        let hash = self.hasher.hash_one(word.as_bytes());
        self.table.find(hash, |&name| spelling(&self.text, &self.bounds, name) == word.as_bytes()).copied()
    }

    pub(crate) fn intern(&mut self, word: &str) -> Name {
        self.find(word).unwrap_or_else(|| {
            let name = Name(self.len() as u32);
            self.text.push_str(word);
            self.bounds.push(self.text.len() as u32);
            let hash = |&name: &Name| self.hasher.hash_one(spelling(&self.text, &self.bounds, name));
            self.table.insert_unique(hash(&name), name, hash);
            name
        })
    }
}
