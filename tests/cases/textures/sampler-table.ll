; Samplers at program scope live in constant memory, here in a table that each thread indexes.
; RUN: run --grid 3 --threadgroup 3 --texture t=r32float,2x1:f32:2,6 --buffer out=zeros:12 --print out:f32
; EACH: pointers
; CHECK: 6 2 1

@edge = internal addrspace(2) constant i64 34901797600493641 ; edge
@repeat = internal addrspace(2) constant i64 34901797600493714 ; repeat
@white = internal addrspace(2) constant i64 179016985676349440 ; white
@table = internal addrspace(2) constant [3 x ptr addrspace(2)] [ptr addrspace(2) @edge, ptr addrspace(2) @repeat, ptr addrspace(2) @white]

define void @k(ptr addrspace(1) %t, ptr addrspace(1) %out, i32 %i) {
  %element = getelementptr ptr addrspace(2), ptr addrspace(2) @table, i32 %i
  %sampler = load ptr addrspace(2), ptr addrspace(2) %element
  %texel = call <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1) %t, ptr addrspace(2) %sampler, <2 x float> <float 1.25, float 0.5>, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, i32 0)
  %red = extractelement <4 x float> %texel, i32 0
  %to = getelementptr float, ptr addrspace(1) %out, i32 %i
  store float %red, ptr addrspace(1) %to
  ret void
}

declare <4 x float> @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, i32)

!air.sampler_states = !{!0, !1, !2}
!air.kernel = !{!8}
!0 = !{!"air.sampler_state", ptr addrspace(2) @edge}
!1 = !{!"air.sampler_state", ptr addrspace(2) @repeat}
!2 = !{!"air.sampler_state", ptr addrspace(2) @white}
!3 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"t"}
!4 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!5 = !{i32 2, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!6 = !{}
!7 = !{!3, !4, !5}
!8 = !{ptr @k, !6, !7}
