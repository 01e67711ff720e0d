; Every thread adds three numbers in an order of its own and stores the sum in one place. That is
; no race while the sums differ only by rounding.
; RUN: run --engine both --grid 3 --threadgroup 1 --buffer in=f32:0.1,0.7,0.9,0.1,0.7 --buffer out=zeros:4
; CHECK: the engines agree
; RUN: run --engine both --grid 3 --threadgroup 1 --buffer in=f32:0.1,0.7,0.9,0.2,0.7 --buffer out=zeros:4
; REFUSED: data race

define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %i) {
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %terms = load <3 x float>, ptr addrspace(1) %from, align 4
  %a = extractelement <3 x float> %terms, i32 0
  %b = extractelement <3 x float> %terms, i32 1
  %c = extractelement <3 x float> %terms, i32 2
  %part = fadd fast float %a, %b
  %sum = fadd fast float %part, %c
  store float %sum, ptr addrspace(1) %out
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"in"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
