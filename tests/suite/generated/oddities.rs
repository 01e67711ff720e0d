//! Statements of the kinds that optimised shaders have only now and then.

use super::program::{Pointer, SLICE, Writer, act, op};
use super::types::{I8, Ty};

impl Writer {
    /// Gives the pointer that it made, or else an earlier one.
    pub fn oddity(&mut self, ty: &Ty) -> Option<Pointer> {
        match self.dice.u8(..6) {
            0 => return self.linked_tables(ty),
            1 => return self.chosen_record(ty),
            2 => self.booleans(),
            3 => self.lanes(),
            4 => self.padded_copy(ty),
            _ => self.global(ty),
        };
        self.pointer(|_| true)
    }

    /// A constant table of pointers into other tables, reached through constant expressions.
    fn linked_tables(&mut self, ty: &Ty) -> Option<Pointer> {
        let name = self.fresh(&format!("@{}.links", self.name));
        let table = Ty::Array(Box::new(ty.clone()), SLICE.div_ceil(ty.stride()));
        let [first, second] = [0, 1].map(|index| {
            let contents = table.constant(&mut self.dice);
            self.globals += &format!(
                "{name}.{index} = internal addrspace(2) constant {table} {contents}, align 64\n"
            );
            format!("ptr addrspace(2) {name}.{index}")
        });
        let second = format!("ptr addrspace(2) getelementptr ({ty}, {second}, i64 1)");
        let links = "[2 x ptr addrspace(2)]";
        self.globals +=
            &format!("{name} = internal addrspace(2) constant {links} [{first}, {second}]\n");
        let index = if self.dynamic { self.small(2) } else { "1".into() };
        let at = op!(self, "getelementptr {links}, ptr addrspace(2) {name}, i32 0, i32 {index}");
        let name = op!(self, "load ptr addrspace(2), ptr addrspace(2) {at}, align 8");
        let align = 1 << ty.stride().trailing_zeros();
        let link = Pointer { name, space: 2, range: (0, ty.stride()), align, roots: u32::MAX };
        // The padding of a vector is undefined.
        (ty.bytes() == ty.stride()).then_some(link)
    }

    /// Selects one of two nested structs that each hold a pointer and a value.
    fn chosen_record(&mut self, ty: &Ty) -> Option<Pointer> {
        let ((a, b), condition) = (self.pair()?, self.condition());
        let record = format!("{{ i8, [1 x {{ {ty}, {} }}] }}", a.ty());
        let [yes, no] = [&a, &b].map(|pointer| {
            let value = self.value(ty);
            let half = op!(self, "insertvalue {record} poison, {ty} {value}, 1, 0, 0");
            op!(self, "insertvalue {record} {half}, {}, 1, 0, 1", pointer.typed())
        });
        let mut chosen = op!(self, "select i1 {condition}, {record} {yes}, {record} {no}");
        if self.dice.bool() {
            let slot = self.variable(&record);
            act!(self, "store {record} {chosen}, ptr {slot}");
            chosen = op!(self, "load {record}, ptr {slot}");
        }
        let value = op!(self, "extractvalue {record} {chosen}, 1, 0, 0");
        self.absorb(ty, &value);
        Some(a.either(&b, op!(self, "extractvalue {record} {chosen}, 1, 0, 1")))
    }

    /// A variable whose only run-time offsets are those of one access. Range analysis decides
    /// which of its bytes stay in memory.
    pub fn partly_indexed(&mut self, ty: &Ty) -> Option<()> {
        let (lane, count) = (ty.lane(), 8);
        let name = Some(self.variable(&format!("[{count} x {lane}]"))).filter(|_| self.dynamic)?;
        // It stands for the end of a slice, so that no access goes past it.
        let start = SLICE - count * lane.stride();
        let whole =
            Pointer { name, space: 0, range: (start, start), align: lane.align(), roots: 0 };
        let cell = |this: &mut Self, index: &str| {
            let name = op!(this, "getelementptr {lane}, {}, i64 {index}", whole.typed());
            Pointer { name, ..whole.clone() }
        };
        let cells: Vec<_> = (0..count).map(|index| cell(self, &index.to_string())).collect();
        let lane = Some(&lane).filter(|lane| lane.bytes() == lane.stride())?;
        cells.iter().for_each(|at| self.store(lane, at));
        let outer = std::mem::replace(&mut self.scope.pointers, vec![whole.clone()]);
        if self.dice.bool() || self.count(lane).is_none() {
            let index = self.index(64);
            let at = cell(self, &index);
            self.load(lane, &at);
            self.store(lane, &at);
        }
        self.scope.pointers = outer;
        cells.iter().for_each(|at| self.load(lane, at));
        Some(())
    }

    fn variable(&mut self, ty: &str) -> String {
        let name = self.fresh("%variable");
        self.allocas += &format!("  {name} = alloca {ty}\n");
        name
    }

    /// Turns a vector of booleans into the bits of an integer, and those into another vector.
    fn booleans(&mut self) -> Option<()> {
        let lanes = self.pick([2, 3, 4, 8, 16])?;
        let bytes = Ty::Vector(Box::new(I8), lanes);
        let (a, b) = (self.value(&bytes), self.value(&bytes));
        let less = op!(self, "icmp slt {bytes} {a}, {b}");
        let bits = op!(self, "bitcast <{lanes} x i1> {less} to i{lanes}");
        let bits = op!(self, "add i{lanes} {bits}, 1");
        let flags = op!(self, "bitcast i{lanes} {bits} to <{lanes} x i1>");
        let flags = op!(self, "xor <{lanes} x i1> {flags}, {less}");
        let wide = op!(self, "sext <{lanes} x i1> {flags} to {bytes}");
        self.absorb(&bytes, &wide);
        Some(())
    }

    /// Changes the width of a vector's lanes around an operation, and then the vector's length.
    fn lanes(&mut self) -> Option<()> {
        let (count, kept) = (self.pick([1, 2, 3, 4, 5, 8])?, self.pick([1, 2, 3, 4, 6])?);
        let (narrow, wide) = self.pick([(1, 8), (8, 16), (8, 32), (16, 64), (24, 32), (32, 64)])?;
        let vector = |bits, count| Ty::Vector(Box::new(Ty::Int(bits)), count);
        let (from, to) = (vector(narrow, count), vector(wide, count));
        let [a, b] = [(); 2].map(|()| {
            let value = self.value(&from);
            op!(self, "{} {from} {value} to {to}", self.pick(["sext", "zext"]).unwrap())
        });
        let result = op!(self, "{} {to} {a}, {b}", self.pick(["add", "sub", "mul", "or"])?);
        let by = self.dice.u32(..wide);
        let result =
            op!(self, "{} {to} {result}, splat (i{wide} {by})", self.pick(["lshr", "ashr"])?);
        let result = op!(self, "trunc {to} {result} to {from}");
        let mask: Vec<_> = (0..kept).map(|_| format!("i32 {}", self.dice.u32(..count))).collect();
        let mask = format!("<{kept} x i32> <{}>", mask.join(", "));
        let result = op!(self, "shufflevector {from} {result}, {from} poison, {mask}");
        self.absorb(&vector(narrow, kept), &result);
        Some(())
    }

    /// Copies a struct with padding between variables, after filling only its fields.
    fn padded_copy(&mut self, ty: &Ty) -> Option<()> {
        let record = format!("{{ i8, [2 x {ty}], i16 }}");
        let [from, to] = [(); 2].map(|()| self.variable(&record));
        let fields = [(I8, "i32 0"), (ty.clone(), "i32 1, i32 0"), (ty.clone(), "i32 1, i32 1")];
        for (field, path) in &fields {
            let value = self.value(field);
            let at = op!(self, "getelementptr {record}, ptr {from}, i32 0, {path}");
            act!(self, "store {field} {value}, ptr {at}");
        }
        let size = format!("ptrtoint (ptr getelementptr ({record}, ptr null, i32 1) to i32)");
        act!(self, "call void @llvm.memcpy.p0.p0.i32(ptr {to}, ptr {from}, i32 {size}, i1 false)");
        let index = if self.dynamic { self.small(2) } else { "1".into() };
        for (field, path) in [(&I8, "i32 0".into()), (ty, format!("i32 1, i32 {index}"))] {
            let at = op!(self, "getelementptr {record}, ptr {to}, i32 0, {path}");
            let value = op!(self, "load {field}, ptr {at}");
            self.absorb(field, &value);
        }
        Some(())
    }

    /// Reads and changes an initialised variable that each thread has its own copy of.
    fn global(&mut self, ty: &Ty) -> Option<()> {
        let (name, both) = (self.fresh("@own"), Ty::Array(Box::new(ty.clone()), 2));
        let contents = Some(both.constant(&mut self.dice)).filter(|_| self.for_gpu)?;
        self.globals += &format!("{name} = internal global {both} {contents}\n");
        for writes in [true, false] {
            let index = if self.dynamic { self.small(2) } else { self.dice.u8(..2).to_string() };
            let name = op!(self, "getelementptr {ty}, ptr {name}, i32 {index}");
            let at = Pointer { name, space: 0, range: (0, 0), align: ty.align(), roots: 0 };
            if writes { self.store(ty, &at) } else { self.load(ty, &at) }
        }
        Some(())
    }
}
