; Two threads add the same three numbers in different orders and store the sum to one place, as the
; lanes of a flash attention do. Either sum will do. Sums that really differ are a race.
; RUN: run --grid 2 --threadgroup 2 --buffer x=f32:0.1,0.3,0.9,0.1 --buffer out=zeros:4 --print out:f32
; CHECK-NEAR: 1e-6 1.3
; RUN: run --engine reference --grid 2 --threadgroup 2 --buffer x=f32:0.1,0.3,0.9,0.2 --buffer out=zeros:4
; REFUSED: data race

define void @sum(ptr addrspace(1) %x, ptr addrspace(1) %out, i32 %i) {
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  %terms = load <3 x float>, ptr addrspace(1) %at, align 4
  %a = extractelement <3 x float> %terms, i32 0
  %b = extractelement <3 x float> %terms, i32 1
  %c = extractelement <3 x float> %terms, i32 2
  %partial = fadd fast float %a, %b
  %sum = fadd fast float %partial, %c
  store float %sum, ptr addrspace(1) %out
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @sum, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"x"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
