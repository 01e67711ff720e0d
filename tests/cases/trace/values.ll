; A trace shows values of every type, from loops and from the functions that a kernel calls.
; EACH: portable
; RUN: run --grid 2,2 --threadgroup 2,1 --buffer out=zeros:16 --engine vulkan --trace %next,@halve --trace-threads 3
; RUN: run --grid 2,2 --threadgroup 2,1 --buffer out=zeros:16 --engine reference --trace %next,@halve --trace-threads 3
; CHECK: thread 3 (1, 1, 0): %next = add %old, %step -> -3
; CHECK: thread 3 (1, 1, 0): %next = add %old, %step -> -6
; CHECK: thread 3 (1, 1, 0): %float = sitofp argument 0 -> -6.0
; CHECK: thread 3 (1, 1, 0): %pair = insertelement <half 1.0, half 1.0>, %float, 1 -> 1.0, -6.0
; CHECK: thread 3 (1, 1, 0): %halves = fmul %pair, <half 0.5, half 0.5> -> 0.5, -3.0
; RUN: run --grid 2 --threadgroup 2 --buffer out=zeros:8 --engine both --trace --print out:f16
; CHECK: thread 0: store %result, %to -> byte 0, 0.5, 0.0
; CHECK: thread 1: store %result, %to -> byte 4, 0.5, -1.0
; CHECK: the engines agree on 2 values
; CHECK: 0.5 0 0.5 -1
; RUN: translate --trace stores --emit-meta -
; CHECK: "name": "trace"
; CHECK: "index": 31
; CHECK: "instruction": "store %result, %to"
; CHECK: "offset"
; CHECK: "half"
; RUN: run --grid 2 --threadgroup 2 --buffer out=zeros:8 --trace %missing
; REFUSED: there is nothing to trace: the kernel has no number or buffer offset named `%missing`

define void @values(ptr addrspace(1) %out, <2 x i32> %position) {
entry:
  %x = extractelement <2 x i32> %position, i32 0
  %y = extractelement <2 x i32> %position, i32 1
  %row = shl i32 %y, 1
  %id = add i32 %row, %x
  %wide = zext i32 %id to i64
  %step = sub i64 0, %wide
  br label %loop
loop:
  %old = phi i64 [0, %entry], [%next, %loop]
  %again = phi i1 [true, %entry], [false, %loop]
  %next = add i64 %old, %step
  br i1 %again, label %loop, label %end
end:
  %result = call <2 x half> @halve(i64 %next)
  %to = getelementptr <2 x half>, ptr addrspace(1) %out, i32 %id
  store <2 x half> %result, ptr addrspace(1) %to, align 4
  ret void
}

define internal <2 x half> @halve(i64 %number) {
  %float = sitofp i64 %number to half
  %pair = insertelement <2 x half> <half 1.0, half 1.0>, half %float, i32 1
  %halves = fmul <2 x half> %pair, <half 0.5, half 0.5>
  ret <2 x half> %halves
}

!air.kernel = !{!0}
!0 = !{ptr @values, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_position_in_grid", !"air.arg_name", !"position"}
