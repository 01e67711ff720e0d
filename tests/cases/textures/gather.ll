; A gather goes counter-clockwise from the bottom left. Its component and offset may be computed.
; RUN: run --grid 1 --threadgroup 1 --texture t=rg32sint,3x2:i32:0..12 --buffer in=i32:1 --buffer out=zeros:32 --print out:i32
; EACH: portable
; CHECK: 6 8 2 0 9 11 5 3

@s = internal addrspace(2) constant i64 34901797600493641 ; edge

define void @k(ptr addrspace(1) %t, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %one = load i32, ptr addrspace(1) %in
  %by = insertelement <2 x i32> zeroinitializer, i32 %one, i32 0
  %a = call <4 x i32> @air.gather_texture_2d.s.v4i32(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> <float 0.25, float 0.5>, i1 true, <2 x i32> zeroinitializer, i32 0, i32 0)
  store <4 x i32> %a, ptr addrspace(1) %out, align 4
  %b = call <4 x i32> @air.gather_texture_2d.s.v4i32(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> <float 0.25, float 0.5>, i1 true, <2 x i32> %by, i32 %one, i32 0)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store <4 x i32> %b, ptr addrspace(1) %out4, align 4
  ret void
}

declare <4 x i32> @air.gather_texture_2d.s.v4i32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i32, i32)

!air.sampler_states = !{!0}
!air.kernel = !{!6}
!0 = !{!"air.sampler_state", ptr addrspace(2) @s}
!1 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<int, sample>", !"air.arg_name", !"t"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"in"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!4 = !{}
!5 = !{!1, !2, !3}
!6 = !{ptr @k, !4, !5}
