; A `float*` cast to `float4*` at any element claims 16 bytes of alignment that it lacks.
; EACH: pointers portable
; RUN: run --grid 3 --threadgroup 3 --buffer data=f32:1,2,3,4,5,6 --buffer out=zeros:48 --print out:f32
; CHECK: 1 2 3 4 2 3 4 5 3 4 5 6

define void @k(ptr addrspace(1) %data, ptr addrspace(1) %out, i32 %tid) {
  %p = getelementptr float, ptr addrspace(1) %data, i32 %tid
  %v = load <4 x float>, ptr addrspace(1) %p, align 16
  %o = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %tid
  store <4 x float> %v, ptr addrspace(1) %o, align 16
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
