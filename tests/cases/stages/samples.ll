; Each sample stores its position three ways: interpolated, from the table, and the pixel's own.
; RUN: render --fragment each --size 1x1 --samples 4 --buffer out=zeros:96 --print-buffer out:f32
; CHECK: 0.375 0.125 0.375 0.125 0.5 0.5 0.875 0.375 0.875 0.375 0.5 0.5 0.125 0.625 0.125 0.625 0.5 0.5 0.625 0.875 0.625 0.875 0.5 0.5
; A driver may clip the triangle into two along the diagonal, so these look at a pixel off it.
; All four samples arrive, and the mask lets one of them through.
; RUN: render --fragment masked --color 0=rg16float,2x2 --samples 4 --print 0@1,0
; CHECK: 3.75,1
; An interpolant is evaluated at a sample, and at an offset from the pixel's top left corner.
; RUN: render --fragment pulled --color 0=rgba16float,2x2 --color 1=rgba16float --samples 4 --print 0@1,0 --print 1@1,0
; CHECK: 0.75,0.25,0.75,0.25
; CHECK: 0.9375,0.1875,0.625,0.375
; RUN: translate --entry rare
; CHECK: OpExecutionMode ... PostDepthCoverage
; CHECK: OpDecorate %inside Centroid
; CHECK: BuiltIn BaryCoordNoPerspKHR

define void @each(<2 x float> %uv, <4 x float> %position, i32 %id, ptr addrspace(1) %out) {
  %table = call <2 x float> @air.get_sample_position.v2f32(i32 %id, i32 0)
  %pixel = shufflevector <4 x float> %position, <4 x float> undef, <2 x i32> <i32 0, i32 1>
  %a = getelementptr [3 x <2 x float>], ptr addrspace(1) %out, i32 %id, i32 0
  store <2 x float> %uv, ptr addrspace(1) %a
  %b = getelementptr <2 x float>, ptr addrspace(1) %a, i32 1
  store <2 x float> %table, ptr addrspace(1) %b
  %c = getelementptr <2 x float>, ptr addrspace(1) %a, i32 2
  store <2 x float> %pixel, ptr addrspace(1) %c
  ret void
}

%masked.out = type <{ <2 x float>, i32 }>
define %masked.out @masked(i32 %covered) {
  %count = call i32 @air.get_num_samples.i32(i32 0)
  %a = insertelement <2 x i32> undef, i32 %covered, i32 0
  %b = insertelement <2 x i32> %a, i32 %count, i32 1
  %color = uitofp <2 x i32> %b to <2 x float>
  %give0 = insertvalue %masked.out undef, <2 x float> %color, 0
  %give1 = insertvalue %masked.out %give0, i32 4, 1
  ret %masked.out %give1
}

%pulled.out = type <{ <4 x float>, <4 x float> }>
define %pulled.out @pulled(ptr addrspace(1) %uv) {
  %a = call <2 x float> @air.interpolate_center_perspective.v2f32(ptr addrspace(1) %uv)
  %b = call <2 x float> @air.interpolate_centroid_perspective.v2f32(ptr addrspace(1) %uv)
  %c = call <2 x float> @air.interpolate_sample_perspective.v2f32(ptr addrspace(1) %uv, i32 1)
  %d = call <2 x float> @air.interpolate_offset_perspective.v2f32(ptr addrspace(1) %uv, <2 x float> <float 0.25, float 0.75>)
  %middle = shufflevector <2 x float> %a, <2 x float> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %moved = shufflevector <2 x float> %c, <2 x float> %d, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %give0 = insertvalue %pulled.out undef, <4 x float> %middle, 0
  %give1 = insertvalue %pulled.out %give0, <4 x float> %moved, 1
  ret %pulled.out %give1
}

%rare.out = type <{ <3 x float>, i32 }>
define %rare.out @rare(float %inside, <3 x float> %weights, i32 %covered) {
  %inside.read = freeze float %inside
  %give0 = insertvalue %rare.out undef, <3 x float> %weights, 0
  %give1 = insertvalue %rare.out %give0, i32 %covered, 1
  ret %rare.out %give1
}

declare <2 x float> @air.get_sample_position.v2f32(i32, i32)
declare i32 @air.get_num_samples.i32(i32)
declare <2 x float> @air.interpolate_center_perspective.v2f32(ptr addrspace(1))
declare <2 x float> @air.interpolate_centroid_perspective.v2f32(ptr addrspace(1))
declare <2 x float> @air.interpolate_sample_perspective.v2f32(ptr addrspace(1), i32)
declare <2 x float> @air.interpolate_offset_perspective.v2f32(ptr addrspace(1), <2 x float>)

!air.fragment = !{!6, !12, !18, !25}
!0 = !{i32 0, !"air.fragment_input", !"generated(2uv)", !"air.sample", !"air.no_perspective", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!1 = !{i32 1, !"air.position", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!2 = !{i32 2, !"air.sample_id", !"air.arg_type_name", !"uint", !"air.arg_name", !"id"}
!3 = !{i32 3, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!4 = !{}
!5 = !{!0, !1, !2, !3}
!6 = !{ptr @each, !4, !5}
!7 = !{i32 0, !"air.sample_mask_in", !"air.arg_type_name", !"uint", !"air.arg_name", !"covered"}
!8 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float2", !"air.arg_name", !"color"}
!9 = !{!"air.sample_mask", !"air.arg_type_name", !"uint", !"air.arg_name", !"mask"}
!10 = !{!8, !9}
!11 = !{!7}
!12 = !{ptr @masked, !10, !11}
!13 = !{i32 0, !"air.fragment_input", !"generated(2uv)", !"air.interpolation_function", !"air.perspective", !"air.arg_type_name", !"interpolant<float2, perspective>", !"air.arg_name", !"uv"}
!14 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"middle"}
!15 = !{!"air.render_target", i32 1, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"moved"}
!16 = !{!14, !15}
!17 = !{!13}
!18 = !{ptr @pulled, !16, !17}
!19 = !{i32 0, !"air.fragment_input", !"generated(6inside)", !"air.centroid", !"air.perspective", !"air.arg_type_name", !"float", !"air.arg_name", !"inside"}
!20 = !{i32 1, !"air.barycentric_coord", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float3", !"air.arg_name", !"weights"}
!21 = !{i32 2, !"air.sample_mask_in", !"air.post_depth_coverage", !"air.arg_type_name", !"uint", !"air.arg_name", !"covered"}
!22 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float3", !"air.arg_name", !"color"}
!23 = !{!22, !9}
!24 = !{!19, !20, !21}
!25 = !{ptr @rare, !23, !24}
