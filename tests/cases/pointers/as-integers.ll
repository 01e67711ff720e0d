; A pointer turned into an integer keeps its root: differences are in bytes, low bits give the
; alignment, and a sum turns back into a pointer.
; EACH: pointers portable
; RUN: run --grid 1 --threadgroup 1 --buffer data=u32:3,11,12,13,14 --buffer out=zeros:12 --print out:u32
; CHECK: 12 4 14

define void @k(ptr addrspace(1) %data, ptr addrspace(1) %out) {
  %index = load i32, ptr addrspace(1) %data
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %index
  %base = ptrtoint ptr addrspace(1) %data to i64
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %distance = sub i64 %bits, %base
  %low = and i64 %bits, 7
  %further = add i64 %bits, 4
  %q = inttoptr i64 %further to ptr addrspace(1)
  %value = load i32, ptr addrspace(1) %q
  %d = trunc i64 %distance to i32
  %l = trunc i64 %low to i32
  store i32 %d, ptr addrspace(1) %out
  %o1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %l, ptr addrspace(1) %o1
  %o2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %value, ptr addrspace(1) %o2
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
