; Vulkan cannot fetch from a cube. A read must still give every texel of every face.
; RUN: run --entry every --grid 24 --threadgroup 24 --texture t=r32sint,2x2,layers=12:i32:-48..0 \
;   --buffer out=zeros:96 --print out:i32
; CHECK: -24 -23 -22 -21 -20 -19 -18 -17 -16 -15 -14 -13 -12 -11 -10 -9 -8 -7 -6 -5 -4 -3 -2 -1
; RUN: run --grid 1 --threadgroup 1 --entry sampled --texture t=r32float,2x2,layers=6,levels=2:f32:0..30 --buffer out=zeros:12 --print out:f32
; CHECK: 8 29 27

@s = internal addrspace(2) constant i64 34901797600501833 ; edge nearest level

define void @every(ptr addrspace(1) %t, ptr addrspace(1) %out, i32 %i) {
  %x = and i32 %i, 1
  %half = lshr i32 %i, 1
  %y = and i32 %half, 1
  %face = lshr i32 %i, 2
  %ax = insertelement <2 x i32> undef, i32 %x, i32 0
  %at = insertelement <2 x i32> %ax, i32 %y, i32 1
  %texel = call <4 x i32> @air.read_texture_cube_array.s.v4i32(ptr addrspace(1) %t, <2 x i32> %at, i32 %face, i32 1, i32 0, i32 1)
  %red = extractelement <4 x i32> %texel, i32 0
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %red, ptr addrspace(1) %to
  ret void
}

define void @sampled(ptr addrspace(1) %t, ptr addrspace(1) %out) {
  %up = call <4 x float> @air.sample_texture_cube.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @s, <3 x float> <float -0.5, float 1.0, float -0.5>, i1 false, float 0.0, i32 0)
  %up.r = extractelement <4 x float> %up, i32 0
  store float %up.r, ptr addrspace(1) %out
  %back = call <4 x float> @air.sample_texture_cube.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @s, <3 x float> <float 0.0, float 0.0, float -1.0>, i1 true, float 1.0, i32 0)
  %back.r = extractelement <4 x float> %back, i32 0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %back.r, ptr addrspace(1) %out1
  %small = call <4 x float> @air.read_texture_cube.v4f32(ptr addrspace(1) %t, <2 x i32> zeroinitializer, i32 3, i32 1, i32 1)
  %small.r = extractelement <4 x float> %small, i32 0
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store float %small.r, ptr addrspace(1) %out2
  ret void
}

declare <4 x i32> @air.read_texture_cube_array.s.v4i32(ptr addrspace(1), <2 x i32>, i32, i32, i32, i32)
declare <4 x float> @air.sample_texture_cube.v4f32(ptr addrspace(1), ptr addrspace(2), <3 x float>, i1, float, i32)
declare <4 x float> @air.read_texture_cube.v4f32(ptr addrspace(1), <2 x i32>, i32, i32, i32)

!air.sampler_states = !{!0}
!air.kernel = !{!6, !9}
!0 = !{!"air.sampler_state", ptr addrspace(2) @s}
!1 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"texturecube_array<int, read>", !"air.arg_name", !"t"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!4 = !{}
!5 = !{!1, !2, !3}
!6 = !{ptr @every, !4, !5}
!7 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texturecube<float, sample>", !"air.arg_name", !"t"}
!8 = !{!7, !2}
!9 = !{ptr @sampled, !4, !8}
