; A kernel that copies one texture into another of another format, saved and run again as a job.
; RUN: run --entry copy --grid 2,2 --threadgroup 2,2 --texture from=r32float,2x2:f32:0,0.2,1,7 --texture to=rg8unorm,2x2 --print-texture to \
;   --save-job %t/job.json --save-texture to=%t/to.png --save-texture to=%t/to.raw
; RUN: run --engine both --job %t/job.json --print-texture to
; CHECK: 0,0 51,0
; CHECK: 255,0 255,0
; RUN: run --engine reference --job %t/job.json --texture from=%t/to.png --texture to=r32float,2x2 --print-texture to
; RUN: run --engine reference --job %t/job.json --texture from=rg8unorm,2x2:%t/to.raw --texture to=r32float,2x2 --print-texture to
; CHECK: 0 0.2
; CHECK: 1 1

; Threads that write one texel race.
; RUN: run --engine reference --grid 2,2,2 --threadgroup 1,1,1 --texture 0=r32float,2x2 --texture 1=r32float,2x2 --entry clash
; REFUSED: data race

; RUN: census --check execute --jobs 1 --entry copy --json -
; CHECK: "status":"pass"

define void @copy(<3 x i32> %thread, ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %at = shufflevector <3 x i32> %thread, <3 x i32> undef, <2 x i32> <i32 0, i32 1>
  %texel = call <4 x float> @air.read_texture_2d.v4f32(ptr addrspace(1) %from, <2 x i32> %at, i32 0)
  call void @air.write_texture_2d.v4f32(ptr addrspace(1) %to, <2 x i32> %at, <4 x float> %texel, i32 0)
  ret void
}

define void @clash(<3 x i32> %thread, ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %ids = shufflevector <3 x i32> %thread, <3 x i32> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 2>
  %texel = uitofp <4 x i32> %ids to <4 x float>
  call void @air.write_texture_2d.v4f32(ptr addrspace(1) %to, <2 x i32> zeroinitializer, <4 x float> %texel, i32 0)
  ret void
}

declare <4 x float> @air.read_texture_2d.v4f32(ptr addrspace(1), <2 x i32>, i32)
declare void @air.write_texture_2d.v4f32(ptr addrspace(1), <2 x i32>, <4 x float>, i32)

!air.kernel = !{!0, !1}
!0 = !{ptr @copy, !2, !3}
!1 = !{ptr @clash, !2, !3}
!2 = !{}
!3 = !{!4, !5, !6}
!4 = !{i32 0, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint3", !"air.arg_name", !"thread"}
!5 = !{i32 1, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"texture2d<float, read>", !"air.arg_name", !"from"}
!6 = !{i32 2, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.write", !"air.arg_type_name", !"texture2d<float, write>", !"air.arg_name", !"to"}
