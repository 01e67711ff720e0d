//! The instructions that take a pointer to an image or an input, and arrays of descriptors.

use super::Emitter;
use super::declarations::Derived;
use crate::error::Result;
use crate::ir::{Extent, InstData, Value, Variable};
use spirv::{Decoration, GlslStd450Op, Op, StorageClass, Word};

impl Emitter<'_> {
    /// The type of a heap of images or samplers.
    pub fn heap_type(&mut self, element: Word) -> Word {
        self.derive(Derived::Heap(element), |this| this.declare(Op::TypeRuntimeArray, &[element]))
    }

    /// Any thread may pick any element of an array of descriptors. The driver must be told so on
    /// each result from the index to the instruction that uses the descriptor.
    pub fn note_element(&mut self, variable: Variable, indices: &[Value], ids: &[Word]) {
        let data = &self.module.variables[variable];
        let varies = indices.iter().any(|index| index.as_const().is_none());
        if data.class == StorageClass::UniformConstant && data.extent != Extent::Single {
            let (cell, heap) = (&self.module.types[data.cell], data.extent == Extent::Runtime);
            self.capabilities.for_descriptor_array(cell, heap, varies);
            ids.iter().filter(|_| varies).for_each(|&id| self.mark_non_uniform(id));
        }
    }

    /// Passes that mark on to a sampled image.
    pub fn note_operands(&mut self, op: Op, operands: &[Word], id: Word) {
        if op == Op::SampledImage && operands.iter().any(|it| self.non_uniform.contains(it)) {
            self.mark_non_uniform(id);
        }
    }

    fn mark_non_uniform(&mut self, id: Word) {
        self.non_uniform.insert(id);
        self.decorate(id, Decoration::NonUniform, None);
    }

    /// A pointer to a texel, from the image's index if it has one and then the coordinate.
    pub fn texel_pointer(&mut self, variable: Variable, at: &[Value], texel: Word) -> Result<Word> {
        let (&coordinate, indices) = at.split_last().expect("a texel has a coordinate");
        let image = self.chain(variable, indices, self.module.variables[variable].cell)?;
        let (ty, id) = (self.pointer(StorageClass::Image, texel), self.fresh());
        let operands = [ty, id, image, self.value(coordinate)?, self.u32(0)];
        self.code.push(Op::ImageTexelPointer, &operands);
        self.note_element(variable, indices, &[image, id]);
        Ok(id)
    }

    pub fn interpolate(
        &mut self,
        variable: Variable,
        function: GlslStd450Op,
        data: &InstData,
        id: Word,
    ) -> Result<()> {
        let input = self.chain(variable, &[], data.ty)?;
        let operands = [self.ty(data.ty)?, id, self.glsl_set(function), function as Word, input];
        let last = data.args.first().map(|&arg| self.value(arg)).transpose()?;
        self.code.push(Op::ExtInst, operands.iter().chain(&last));
        Ok(())
    }
}
