//! What an acceleration structure is built from, in Metal's terms. Both engines take it.

use crate::error::{Error, Result};

/// A position or a direction.
type Point = [f32; 3];

/// The contents of an acceleration structure.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Structure {
    /// A primitive acceleration structure.
    Primitives(Vec<Geometry>),
    /// An instance acceleration structure.
    Instances {
        /// The primitive structures that it shows.
        structures: Vec<Vec<Geometry>>,
        /// Where it shows them.
        instances: Vec<Instance>,
    },
}

/// Some triangles or some boxes. Those of one primitive structure are all of one kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// Its primitives.
    pub shapes: Shapes,
    /// No intersection function is asked about its triangles.
    pub opaque: bool,
    /// Which entry of a table decides on its primitives, counted from the instance's.
    pub table_offset: u32,
    /// The data of its primitives, an equal share for each, or nothing.
    pub data: Vec<u8>,
}

/// The primitives of a [`Geometry`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shapes {
    /// The three corners of each.
    Triangles(Vec<[Point; 3]>),
    /// The least and the greatest corner of each.
    Boxes(Vec<[Point; 2]>),
}

/// One appearance of a primitive structure.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Which structure it shows.
    pub structure: u32,
    /// The four columns that take it into the world: where X, Y and Z point, and its origin.
    pub transform: [Point; 4],
    /// Its `MTLAccelerationStructureInstanceOptions`: 1 turns culling off, 2 makes counter-clockwise
    /// triangles face the front, 4 makes it opaque, and 8 not opaque.
    pub options: u32,
    /// A ray can hit it if their masks share a bit.
    pub mask: u32,
    /// Added to the table offset of each geometry.
    pub table_offset: u32,
    /// Its `user_instance_id`.
    pub user_id: u32,
}

impl Geometry {
    /// As in Metal, it is not opaque.
    pub fn new(shapes: Shapes) -> Self {
        Self { shapes, opaque: false, table_offset: 0, data: Vec::new() }
    }

    /// How many primitives it has.
    pub(crate) fn count(&self) -> usize {
        match &self.shapes {
            Shapes::Triangles(triangles) => triangles.len(),
            Shapes::Boxes(boxes) => boxes.len(),
        }
    }

    /// The corners of its primitives, which lie in memory as Vulkan takes them.
    pub(crate) fn points(&self) -> &[[f32; 3]] {
        match &self.shapes {
            Shapes::Triangles(triangles) => triangles.as_flattened(),
            Shapes::Boxes(boxes) => boxes.as_flattened(),
        }
    }

    /// The bytes of one primitive's data.
    pub(crate) fn data_stride(&self) -> usize {
        self.data.len().checked_div(self.count()).unwrap_or(0)
    }

    /// Refuses the geometries of a primitive structure that cannot be built.
    pub(crate) fn check_all(geometries: &[Self]) -> Result<()> {
        let kind = |it: &Self| std::mem::discriminant(&it.shapes);
        for (index, geometry) in geometries.iter().enumerate() {
            let is_inverted = matches!(&geometry.shapes, Shapes::Boxes(all)
                if all.iter().any(|[least, most]| (0..3).any(|axis| least[axis] > most[axis])));
            let (bytes, count) = (geometry.data.len(), geometry.count());
            let fault = match () {
                _ if kind(geometry) != kind(&geometries[0]) => {
                    "is not of the kind of the first: a structure has triangles or boxes".into()
                }
                _ if !geometry.points().as_flattened().iter().all(|it| it.is_finite()) => {
                    "has a coordinate that is not finite".into()
                }
                _ if is_inverted => "has a box whose least corner lies past its greatest".into(),
                _ if bytes != geometry.data_stride() * count => {
                    format!("has {bytes} bytes of data, which {count} primitives cannot share")
                }
                _ => continue,
            };
            return Err(Error::usage(format!("geometry {index} {fault}")));
        }
        Ok(())
    }
}

impl Instance {
    /// An instance of this structure that is not transformed, and that every ray can hit.
    pub fn new(structure: u32) -> Self {
        let transform = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];
        Self { structure, transform, options: 0, mask: u32::MAX, table_offset: 0, user_id: 0 }
    }

    /// Refuses instances that cannot be built from this many primitive structures.
    pub(crate) fn check_all(instances: &[Self], structures: usize) -> Result<()> {
        for (index, &Self { structure, transform, options, .. }) in instances.iter().enumerate() {
            let [x, y, z, origin] = transform.map(|column| column.map(f64::from));
            let term = |i: usize| {
                let [j, k] = [(i + 1) % 3, (i + 2) % 3];
                x[i] * (y[j] * z[k] - y[k] * z[j])
            };
            let determinant: f64 = (0..3).map(term).sum();
            let fault = match () {
                _ if structure as usize >= structures => {
                    format!("shows structure {structure}, and there are {structures}")
                }
                _ if !determinant.is_normal() || !origin.iter().all(|it| it.is_finite()) => {
                    "has a transform that cannot be inverted".into()
                }
                _ if options > 15 => format!("has the options {options}, and all of them are 15"),
                _ => continue,
            };
            return Err(Error::usage(format!("instance {index} {fault}")));
        }
        Ok(())
    }
}

impl Structure {
    /// Refuses what cannot be built.
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Primitives(geometries) => Geometry::check_all(geometries),
            Self::Instances { structures, instances } => {
                for (index, geometries) in structures.iter().enumerate() {
                    Geometry::check_all(geometries).map_err(|error| {
                        Error::usage(format!("structure {index}: {}", error.message()))
                    })?;
                }
                Instance::check_all(instances, structures.len())
            }
        }
    }
}
