; A `float3` has 16 bytes of stride, and storing one leaves the last four alone.
; EACH: pointers portable
; RUN: run --grid 2 --threadgroup 2 --buffer data=f32:1,2,3,4,5,6,7,8 --print data:f32
; CHECK: -1 -2 -3 4 -5 -6 -7 8

define void @k(ptr addrspace(1) %data, i32 %tid) {
  %p = getelementptr <3 x float>, ptr addrspace(1) %data, i32 %tid
  %v = load <3 x float>, ptr addrspace(1) %p
  %n = fneg <3 x float> %v
  store <3 x float> %n, ptr addrspace(1) %p
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
