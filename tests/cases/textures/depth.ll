; Depth textures. One sampler both compares and does not, which takes two in Vulkan.
; RUN: run --grid 1 --threadgroup 1 --texture t=depth32float,2x2:f32:0.125,0.25,0.5,0.75 --sampler s=compare=less \
;   --buffer out=zeros:52 --print out:f32
; CHECK: 0.25 0 1 0.5 0.5 1 1 0 0 0.5 0.75 0.25 0.125
; RUN: translate --emit-meta -
; CHECK-COUNT-2: "name": "s"
; CHECK: "binding": 160
; CHECK: "compares": false
; CHECK: "binding": 192
; CHECK: "compares": true

@soft = internal addrspace(2) constant i64 34901797600561737 ; edge linear less

define void @k(ptr addrspace(1) %t, ptr addrspace(2) %s, ptr addrspace(1) %out) {
  %a = call float @air.sample_depth_2d.f32(ptr addrspace(1) %t, ptr addrspace(2) %s, i32 1, <2 x float> <float 0.75, float 0.25>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  store float %a, ptr addrspace(1) %out, align 4
  %b = call float @air.sample_compare_depth_2d.f32(ptr addrspace(1) %t, ptr addrspace(2) %s, i32 1, <2 x float> <float 0.75, float 0.25>, float 0.375, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %b, ptr addrspace(1) %out1, align 4
  %c = call float @air.sample_compare_depth_2d.f32(ptr addrspace(1) %t, ptr addrspace(2) %s, i32 1, <2 x float> <float 0.75, float 0.25>, float 0.375, i1 true, <2 x i32> <i32 0, i32 1>, i1 true, float 0.0, i32 0)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store float %c, ptr addrspace(1) %out2, align 4
  %d = call float @air.sample_compare_depth_2d.f32(ptr addrspace(1) %t, ptr addrspace(2) @soft, i32 1, <2 x float> <float 0.5, float 0.5>, float 0.375, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store float %d, ptr addrspace(1) %out3, align 4
  %e = call float @air.read_depth_2d.f32(ptr addrspace(1) %t, i32 1, <2 x i32> <i32 0, i32 1>, i32 0, i32 1)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store float %e, ptr addrspace(1) %out4, align 4
  %f = call <4 x float> @air.gather_compare_depth_2d.f32(ptr addrspace(1) %t, ptr addrspace(2) %s, i32 1, <2 x float> <float 0.5, float 0.5>, float 0.375, i1 true, <2 x i32> zeroinitializer, i32 0)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  store <4 x float> %f, ptr addrspace(1) %out5, align 4
  %g = call <4 x float> @air.gather_depth_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) %s, i32 1, <2 x float> <float 0.5, float 0.5>, i1 true, <2 x i32> zeroinitializer, i32 0)
  %out9 = getelementptr i32, ptr addrspace(1) %out, i32 9
  store <4 x float> %g, ptr addrspace(1) %out9, align 4
  ret void
}

declare float @air.sample_depth_2d.f32(ptr addrspace(1), ptr addrspace(2), i32, <2 x float>, i1, <2 x i32>, i1, float, i32)
declare float @air.sample_compare_depth_2d.f32(ptr addrspace(1), ptr addrspace(2), i32, <2 x float>, float, i1, <2 x i32>, i1, float, i32)
declare float @air.read_depth_2d.f32(ptr addrspace(1), i32, <2 x i32>, i32, i32)
declare <4 x float> @air.gather_compare_depth_2d.f32(ptr addrspace(1), ptr addrspace(2), i32, <2 x float>, float, i1, <2 x i32>, i32)
declare <4 x float> @air.gather_depth_2d.v4f32(ptr addrspace(1), ptr addrspace(2), i32, <2 x float>, i1, <2 x i32>, i32)

!air.sampler_states = !{!0}
!air.kernel = !{!6}
!0 = !{!"air.sampler_state", ptr addrspace(2) @soft}
!1 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"depth2d<float, sample>", !"air.arg_name", !"t"}
!2 = !{i32 1, !"air.sampler", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"sampler", !"air.arg_name", !"s"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!4 = !{}
!5 = !{!1, !2, !3}
!6 = !{ptr @k, !4, !5}
