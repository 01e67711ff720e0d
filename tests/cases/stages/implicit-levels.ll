; Two pixels span a texture of four texels, so the level is 1. The levels hold 1, 2 and 3.
; RUN: render --fragment plain --color 0=rgba32float,2x2 --texture t=r32float,4x4,levels=3:f32:1*16,2*4,3 --print 0@0,0
; CHECK: 2,3,1,1
; The pixels of one quad use different textures, and each still gets level 1, and 2 with a bias.
; RUN: render --fragment chosen --color 0=rg32float,2x2 --texture a=r32float,4x4,levels=3:f32:1*16,2*4,3 \
;   --texture b=r32float,4x4,levels=3:f32:10*16,20*4,30 --print 0
; CHECK: 2,3 20,30
; CHECK: 2,3 20,30

@s = internal addrspace(2) constant i64 34901797600501833 ; edge nearest level

define <4 x float> @plain(<2 x float> %uv, ptr addrspace(1) %t) {
  %a = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, float 0.0, i32 0)
  %b = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 false, float 1.0, float 0.0, i32 0)
  %c = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 true, float 0.0, float 0.0, i32 0)
  %level = call float @air.calculate_unclamped_lod_texture_2d(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> %uv, i32 0)
  %ab = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 0, i32 4, i32 0, i32 0>
  %abc = shufflevector <4 x float> %ab, <4 x float> %c, <4 x i32> <i32 0, i32 1, i32 4, i32 0>
  %all = insertelement <4 x float> %abc, float %level, i32 3
  ret <4 x float> %all
}

define <2 x float> @chosen(<2 x float> %uv, ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %u = extractelement <2 x float> %uv, i32 0
  %left = fcmp olt float %u, 0.5
  %t = select i1 %left, ptr addrspace(1) %a, ptr addrspace(1) %b
  %plain = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, float 0.0, i32 0)
  %biased = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @s, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 false, float 1.0, float 0.0, i32 0)
  %both = shufflevector <4 x float> %plain, <4 x float> %biased, <2 x i32> <i32 0, i32 4>
  ret <2 x float> %both
}

declare <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, float, i32)
declare float @air.calculate_unclamped_lod_texture_2d(ptr addrspace(1), ptr addrspace(2), <2 x float>, i32)

!air.sampler_states = !{!0}
!air.fragment = !{!6, !12}
!0 = !{!"air.sampler_state", ptr addrspace(2) @s}
!1 = !{i32 0, !"air.fragment_input", !"generated(2uv)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!2 = !{i32 1, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"t"}
!3 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!4 = !{!3}
!5 = !{!1, !2}
!6 = !{ptr @plain, !4, !5}
!7 = !{i32 1, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"a"}
!8 = !{i32 2, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"b"}
!9 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float2", !"air.arg_name", !"color"}
!10 = !{!9}
!11 = !{!1, !7, !8}
!12 = !{ptr @chosen, !10, !11}
