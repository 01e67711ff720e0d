; A launch that would not end stops at the step limit. The counter goes up by 2 and misses an odd end.
; RUN: run --engine reference --grid 1 --threadgroup 1 --step-limit 5000 --buffer end=u32:10 --print end
; CHECK: 0
; RUN: run --engine reference --grid 1 --threadgroup 1 --step-limit 5000 --buffer end=u32:11
; REFUSED: step limit: thread (0, 0, 0) is still running after its threadgroup's 5000 steps

define void @k(ptr addrspace(1) %end) {
entry:
  %last = load i32, ptr addrspace(1) %end
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %n, 2
  %done = icmp eq i32 %next, %last
  br i1 %done, label %exit, label %loop
exit:
  store i32 0, ptr addrspace(1) %end
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"end"}
