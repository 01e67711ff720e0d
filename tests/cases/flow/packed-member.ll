; The alignment of a store holds for its start, and not for each member of a packed struct.
; RUN: run --grid 1 --threadgroup 1 --buffer out=zeros:8 --engine both --print out:u8
; CHECK: 1 2 1 0 0 0 0 0
; CHECK: the engines agree

define void @packed(ptr addrspace(1) %out) {
  store <{ i8, i32 }> <{ i8 1, i32 258 }>, ptr addrspace(1) %out, align 8
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @packed, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
