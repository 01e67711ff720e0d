; Threadgroup memory starts undefined. A branch on it is a warning, and leaves nothing to compare.
; RUN: run --engine reference --grid 1 --threadgroup 1 --threadgroup-memory shared=16 --buffer out=u32:0
; STDERR: undefined value: thread (0, 0, 0) branches on an undefined value
; RUN: run --engine both --grid 1 --threadgroup 1 --threadgroup-memory shared=16 --buffer out=u32:0
; REFUSED: branches on an undefined value

define void @k(ptr addrspace(1) %out, ptr addrspace(3) %shared) {
entry:
  %value = load i32, ptr addrspace(3) %shared
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %write, label %exit
write:
  store i32 1, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"shared"}
