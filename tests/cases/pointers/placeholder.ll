; A buffer declared as bytes, stepped over in bytes and accessed as floats is stored as floats.
; EACH: pointers portable
; RUN: run --grid 2 --threadgroup 2 --buffer data=f32:1,2,3 --print data:f32
; CHECK: 1 4 6

define void @k(ptr addrspace(1) %data, i32 %tid) {
  %bytes = shl i32 %tid, 2
  %row = getelementptr i8, ptr addrspace(1) %data, i32 %bytes
  %at = getelementptr i8, ptr addrspace(1) %row, i64 4
  %old = load float, ptr addrspace(1) %at
  %new = fmul float %old, 2.0
  store float %new, ptr addrspace(1) %at
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_name", !"char", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
