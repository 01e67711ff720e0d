; Each constexpr sampler keeps its own state, and reflection lists it at an added binding.
; RUN: run --grid 1 --threadgroup 1 --texture t=r32float,2x1:f32:2,6 --sampler bound=linear,repeat \
;   --buffer out=zeros:24 --print out:f32
; CHECK: 6 2 0 1 3 5
; RUN: translate --emit-meta -
; CHECK: "binding": 163
; CHECK: "binding": 192
; CHECK: "clamp_to_edge"
; CHECK: "binding": 193
; CHECK: "repeat"
; CHECK: "binding": 195
; CHECK: "border": "opaque_white"
; CHECK: "binding": 196
; CHECK: "mag_filter": "linear"

@edge = internal addrspace(2) constant i64 34901797600493641 ; edge
@repeat = internal addrspace(2) constant i64 34901797600493714 ; repeat
@zero = internal addrspace(2) constant i64 34901797600493568 ; zero
@white = internal addrspace(2) constant i64 179016985676349440 ; white
@linear = internal addrspace(2) constant i64 34901797600496201 ; edge linear

define void @k(ptr addrspace(1) %t, ptr addrspace(2) %bound, ptr addrspace(1) %out) {
  %a = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @edge, <2 x float> <float 1.25, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %a.r = extractelement <4 x float> %a, i32 0
  store float %a.r, ptr addrspace(1) %out
  %b = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @repeat, <2 x float> <float 1.25, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %b.r = extractelement <4 x float> %b, i32 0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %b.r, ptr addrspace(1) %out1
  %c = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @zero, <2 x float> <float 1.25, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %c.r = extractelement <4 x float> %c, i32 0
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store float %c.r, ptr addrspace(1) %out2
  %d = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @white, <2 x float> <float 1.25, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %d.r = extractelement <4 x float> %d, i32 0
  %out3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store float %d.r, ptr addrspace(1) %out3
  %e = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) @linear, <2 x float> <float 0.375, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %e.r = extractelement <4 x float> %e, i32 0
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store float %e.r, ptr addrspace(1) %out4
  %f = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) %bound, <2 x float> <float 0.875, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %f.r = extractelement <4 x float> %f, i32 0
  %out5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  store float %f.r, ptr addrspace(1) %out5
  ret void
}

declare <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, i32)

!air.sampler_states = !{!0, !1, !2, !3, !4}
!air.kernel = !{!10}
!0 = !{!"air.sampler_state", ptr addrspace(2) @edge}
!1 = !{!"air.sampler_state", ptr addrspace(2) @repeat}
!2 = !{!"air.sampler_state", ptr addrspace(2) @zero}
!3 = !{!"air.sampler_state", ptr addrspace(2) @white}
!4 = !{!"air.sampler_state", ptr addrspace(2) @linear}
!5 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"t"}
!6 = !{i32 1, !"air.sampler", !"air.location_index", i32 3, i32 1, !"air.arg_type_name", !"sampler", !"air.arg_name", !"bound"}
!7 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!8 = !{}
!9 = !{!5, !6, !7}
!10 = !{ptr @k, !8, !9}
