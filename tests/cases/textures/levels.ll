; Levels, gradients and offsets. Level 0 holds 0 to 15, level 1 holds 100 to 103, and level 2 holds 200.
; A kernel has no derivatives, so its implicit level is 0.
; RUN: run --grid 1 --threadgroup 1 --texture t=r32float,4x4,levels=3:f32:0..16+f32:100..104+f32:200 \
;   --buffer shift=i32:1,-1 --buffer out=zeros:36 --print out:f32
; EACH: portable
; CHECK: 9 102 151 102 200 7 6 101 102

@nearest = internal addrspace(2) constant i64 34901797600501833 ; edge nearest level
@blend = internal addrspace(2) constant i64 34901797600510025 ; edge linear between levels

define void @k(ptr addrspace(1) %t, ptr addrspace(1) %shift, ptr addrspace(1) %out) {
  %by = load <2 x i32>, ptr addrspace(1) %shift
  %implicit = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @nearest, <2 x float> <float 0.375, float 0.625>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, float 0.0, i32 0)
  %implicit.r = extractelement <4 x float> %implicit, i32 0
  store float %implicit.r, ptr addrspace(1) %out
  %level = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @nearest, <2 x float> <float 0.375, float 0.625>, i1 true, <2 x i32> zeroinitializer, i1 true, float 1.0, float 0.0, i32 0)
  %level.r = extractelement <4 x float> %level, i32 0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %level.r, ptr addrspace(1) %out1
  %between = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @blend, <2 x float> <float 0.375, float 0.625>, i1 true, <2 x i32> zeroinitializer, i1 true, float 1.5, float 0.0, i32 0)
  %between.r = extractelement <4 x float> %between, i32 0
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store float %between.r, ptr addrspace(1) %out2
  %gradient = call <4 x float> @air.sample_texture_2d_grad.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @nearest, <2 x float> <float 0.375, float 0.625>, <2 x float> <float 0.5, float 0.0>, <2 x float> <float 0.0, float 0.5>, float 0.0, i1 true, <2 x i32> zeroinitializer, i32 0)
  %gradient.r = extractelement <4 x float> %gradient, i32 0
  %out3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store float %gradient.r, ptr addrspace(1) %out3
  %least = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @nearest, <2 x float> <float 0.375, float 0.625>, i1 true, <2 x i32> zeroinitializer, i1 true, float 0.0, float 2.0, i32 0)
  %least.r = extractelement <4 x float> %least, i32 0
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store float %least.r, ptr addrspace(1) %out4
  %offset = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @nearest, <2 x float> <float 0.375, float 0.625>, i1 true, <2 x i32> <i32 2, i32 -1>, i1 false, float 0.0, float 0.0, i32 0)
  %offset.r = extractelement <4 x float> %offset, i32 0
  %out5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  store float %offset.r, ptr addrspace(1) %out5
  ; Vulkan takes only constant offsets. Each counts the texels of its own level.
  %moved = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @nearest, <2 x float> <float 0.375, float 0.625>, i1 true, <2 x i32> %by, i1 false, float 0.0, float 0.0, i32 0)
  %moved.r = extractelement <4 x float> %moved, i32 0
  %out6 = getelementptr i32, ptr addrspace(1) %out, i32 6
  store float %moved.r, ptr addrspace(1) %out6
  %moved1 = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @nearest, <2 x float> <float 0.375, float 0.625>, i1 true, <2 x i32> %by, i1 true, float 1.0, float 0.0, i32 0)
  %moved1.r = extractelement <4 x float> %moved1, i32 0
  %out7 = getelementptr i32, ptr addrspace(1) %out, i32 7
  store float %moved1.r, ptr addrspace(1) %out7
  %read = call <4 x float> @air.read_texture_2d.v4f32(ptr addrspace(1) %t, <2 x i32> <i32 0, i32 1>, i32 1, i32 1)
  %read.r = extractelement <4 x float> %read, i32 0
  %out8 = getelementptr i32, ptr addrspace(1) %out, i32 8
  store float %read.r, ptr addrspace(1) %out8
  ret void
}

declare <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, float, i32)
declare <4 x float> @air.sample_texture_2d_grad.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, <2 x float>, <2 x float>, float, i1, <2 x i32>, i32)
declare <4 x float> @air.read_texture_2d.v4f32(ptr addrspace(1), <2 x i32>, i32, i32)

!air.sampler_states = !{!0, !1}
!air.kernel = !{!7}
!0 = !{!"air.sampler_state", ptr addrspace(2) @nearest}
!1 = !{!"air.sampler_state", ptr addrspace(2) @blend}
!2 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"t"}
!3 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"shift"}
!4 = !{i32 2, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!5 = !{}
!6 = !{!2, !3, !4}
!7 = !{ptr @k, !5, !6}
