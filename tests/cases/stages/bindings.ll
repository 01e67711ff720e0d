; Both stages use buffer 0, texture 40 and sampler 8, and each gets its own.
; RUN: render --color 0=rgba32float,1x1 --attribute at=rg32float:f32:-1,1,3,1,-1,-3 --print 0 \
;   --buffer vertex.0=f32:1 --texture vertex.40=r32float,2x1:f32:2,0 --sampler vertex.8=repeat \
;   --buffer fragment.0=f32:3 --texture fragment.40=r32float,2x1:f32:0,4 --sampler fragment.8=nearest
; CHECK: 1,2,3,4
; A stage that only reads needs no feature for stores.
; RUN: translate --entry fs
; CHECK: OpDecorate %data DescriptorSet 1
; CHECK: OpDecorate %data NonWritable
; CHECK-COUNT-1: OpDecorate %t Binding 72
; CHECK-COUNT-1: OpDecorate %s Binding 168
; RUN: translate --entry vs --emit-meta -
; RUN: translate --entry fs --emit-meta -
; CHECK-NOT: StoresAndAtomics

define internal <2 x float> @look(ptr addrspace(1) %data, ptr addrspace(1) %t, ptr addrspace(2) %s) {
  %texel = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) %s, <2 x float> <float 1.25, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %pair = shufflevector <4 x float> %texel, <4 x float> undef, <2 x i32> <i32 0, i32 0>
  %value = load float, ptr addrspace(1) %data
  %both = insertelement <2 x float> %pair, float %value, i32 0
  ret <2 x float> %both
}

%vs.out = type <{ <4 x float>, <2 x float> }>
define %vs.out @vs(<4 x float> %at, ptr addrspace(1) %data, ptr addrspace(1) %t, ptr addrspace(2) %s) {
  %both = call <2 x float> @look(ptr addrspace(1) %data, ptr addrspace(1) %t, ptr addrspace(2) %s)
  %give0 = insertvalue %vs.out undef, <4 x float> %at, 0
  %give1 = insertvalue %vs.out %give0, <2 x float> %both, 1
  ret %vs.out %give1
}

define <4 x float> @fs(<2 x float> %first, ptr addrspace(1) %data, ptr addrspace(1) %t, ptr addrspace(2) %s) {
  %both = call <2 x float> @look(ptr addrspace(1) %data, ptr addrspace(1) %t, ptr addrspace(2) %s)
  %all = shufflevector <2 x float> %first, <2 x float> %both, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x float> %all
}

declare <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, i32)

!air.vertex = !{!8}
!air.fragment = !{!13}
!0 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"at"}
!1 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 2, !"air.texture", !"air.location_index", i32 40, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"t"}
!3 = !{i32 3, !"air.sampler", !"air.location_index", i32 8, i32 1, !"air.arg_type_name", !"sampler", !"air.arg_name", !"s"}
!4 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!5 = !{!"air.vertex_output", !"generated(5first)", !"air.arg_type_name", !"float2", !"air.arg_name", !"first"}
!6 = !{!4, !5}
!7 = !{!0, !1, !2, !3}
!8 = !{ptr @vs, !6, !7}
!9 = !{i32 0, !"air.fragment_input", !"generated(5first)", !"air.flat", !"air.arg_type_name", !"float2", !"air.arg_name", !"first"}
!10 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4", !"air.arg_name", !"color"}
!11 = !{!10}
!12 = !{!9, !1, !2, !3}
!13 = !{ptr @fs, !11, !12}
