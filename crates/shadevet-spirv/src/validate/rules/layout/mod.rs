//! Explicit layout: offsets and strides in memory that the outside sees.
//!
//! The faults are found twice. What `spirv-val`'s arithmetic finds is an error, and what only the
//! specification's finds is a warning.

mod faults;
mod report;
mod stray;

use std::collections::HashSet;

use self::faults::{Fault, Finder};
pub(super) use self::stray::check_stray_layout;
use crate::analysis::layout::{
    Arithmetic, Layout, Measures, Reasons, Root, Roots, Rules, Settings, Specified,
};
use crate::compat::layout::{Enforced, is_looked_at};
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error MISSING_LAYOUT = "spirv/missing-layout" {
        "In buffer and push-constant memory, each member has an Offset, each array an ArrayStride, \
         and each matrix a MatrixStride and RowMajor or ColMajor."
        spec: "SPIR-V, 2.18.1 Memory Layout",
        wrong: "OpDecorate %S Block\n%S = OpTypeStruct %float\n\
                %p = OpTypePointer PushConstant %S\n%v = OpVariable %p PushConstant",
        right: "OpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0\n%S = OpTypeStruct %float\n\
                %p = OpTypePointer PushConstant %S\n%v = OpVariable %p PushConstant",
    }
    Error BLOCK_LAYOUT = "spirv/block-layout" {
        "Offsets and strides are multiples of their types' alignments, nothing overlaps, and no \
         vector straddles 16 bytes. Uniform blocks follow std140, other buffers std430, unless a \
         device feature relaxes that."
        spec: "Vulkan, Offset and Stride Assignment",
        codes: [
            "VUID-StandaloneSpirv-OpTypeRuntimeArray-04680",
            "VUID-RuntimeSpirv-samplerDescriptorAlignment-11476",
            "VUID-RuntimeSpirv-imageDescriptorAlignment-11477",
            "VUID-RuntimeSpirv-bufferDescriptorAlignment-11478",
            "VUID-RuntimeSpirv-bufferDescriptorAlignment-11479",
            "VUID-RuntimeSpirv-tensorDescriptorAlignment-11480",
        ],
        wrong: "OpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0\n\
                OpMemberDecorate %S 1 Offset 8\n%S = OpTypeStruct %float %v3float\n\
                %p = OpTypePointer PushConstant %S\n%v = OpVariable %p PushConstant",
        right: "OpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0\n\
                OpMemberDecorate %S 1 Offset 16\n%S = OpTypeStruct %float %v3float\n\
                %p = OpTypePointer PushConstant %S\n%v = OpVariable %p PushConstant",
    }
    Error STRAY_LAYOUT = "spirv/stray-layout" {
        "In Vulkan, the types of variables whose layout the implementation chooses have no Block, \
         Offset or stride decorations. Function and Private variables may have them up to SPIR-V \
         1.4."
        spec: "Vulkan, Shader Interfaces",
        codes: ["VUID-StandaloneSpirv-None-10684"],
        wrong: "OpMemberDecorate %S 0 Offset 0\n%S = OpTypeStruct %float\n\
                %p = OpTypePointer Private %S\n%v = OpVariable %p Private",
        right: "%S = OpTypeStruct %float\n%p = OpTypePointer Private %S\n\
                %v = OpVariable %p Private",
    }
}

#[derive(Default)]
pub(crate) struct Buffers {
    roots: Roots,
    pass: Pass,
}

/// The buffers of one search for faults.
#[derive(Default)]
struct Pass {
    reasons: Reasons,
    measures: Measures,
    /// The offset and index of each member of the struct being checked.
    members: Vec<(u32, u32)>,
}

impl Pass {
    fn run<A: Arithmetic>(
        &mut self,
        cx: &Checker<'_>,
        rules: Rules,
        roots: impl Iterator<Item = Root> + Clone,
        mut found: impl FnMut(&Finder<'_, A>, Fault<'_>),
    ) {
        self.reasons.hand_down(cx, roots.clone());
        let is_relaxed =
            cx.options.relax_block_layout || !cx.environment.is_before(Environment::VULKAN_1_1);
        let layout = Layout::<A>::new(
            cx,
            Settings { rules, is_relaxed, options: cx.options },
            &self.reasons,
            &mut self.measures,
        );
        Finder { cx, layout, reasons: &self.reasons }.find(roots, &mut self.members, &mut found);
    }
}

/// Whether the numbers are checked, and not only that they are there.
fn checks_numbers(cx: &Checker<'_>) -> bool {
    cx.is_vulkan() && !cx.options.skip_block_layout
}

pub(super) fn check_module(cx: &Checker<'_>, buffers: &mut Buffers) {
    if !cx.has(capability::Shader) {
        return;
    }
    let Buffers { roots, pass } = buffers;
    roots.find(cx, cx.options);

    for rules in
        Rules::ALL.into_iter().filter(|&rules| roots.all.iter().any(|root| root.rules == rules))
    {
        let roots = roots.all.iter().copied().filter(|root| root.rules == rules);
        let mut cures = Cures { cx, rules, roots: roots.clone(), lasting: [None, None] };
        pass.run::<Enforced>(cx, rules, roots.clone().filter(is_looked_at), |finder, fault| {
            finder.report(fault, None, &mut cures)
        });
        if cx.is_strict() {
            pass.run::<Specified>(cx, rules, roots, |finder, fault| {
                finder.report(fault, Some(&quirks::LAYOUT_CORNERS), &mut cures)
            });
        }
    }
}

/// Finds out whether a looser set of rules would remove a fault, by applying it.
struct Cures<'c, R> {
    cx: &'c Checker<'c>,
    rules: Rules,
    roots: R,
    /// The places that are still at fault under std430, and under the scalar rules.
    lasting: [Option<HashSet<Place>>; 2],
}

impl<R: Iterator<Item = Root> + Clone> Cures<'_, R> {
    /// The least change of rules under which nothing is wrong at a place.
    fn for_fault(&mut self, place: Place) -> Option<Rules> {
        let looser = [Rules::Base, Rules::Scalar].into_iter().zip(&mut self.lasting);
        looser.filter(|&(rules, _)| rules > self.rules).find_map(|(rules, lasting)| {
            let lasting = lasting.get_or_insert_with(|| {
                let mut places = HashSet::new();
                Pass::default().run::<Enforced>(self.cx, rules, self.roots.clone(), |_, fault| {
                    places.extend([fault.place()])
                });
                Pass::default().run::<Specified>(self.cx, rules, self.roots.clone(), |_, fault| {
                    places.extend([fault.place()])
                });
                places
            });
            (!lasting.contains(&place)).then_some(rules)
        })
    }
}
