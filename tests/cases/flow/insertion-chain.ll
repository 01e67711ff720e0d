; Insertions into a long value are gathered at the end of their chain. The last one of an index wins,
; and a value that is used in between keeps what it had.
; RUN: run --grid 1 --threadgroup 1 --buffer out=zeros:16 --print out:u32
; CHECK: 3 2 1 0

define void @chain(ptr addrspace(1) %out) {
  %a = insertvalue [70 x i32] zeroinitializer, i32 9, 5
  %b = insertvalue [70 x i32] %a, i32 1, 5
  %c = insertvalue [70 x i32] %b, i32 2, 69
  %d = insertvalue [70 x i32] %c, i32 3, 5
  %e = insertvalue [70 x i32] %d, i32 4, 7
  %last = extractvalue [70 x i32] %e, 5
  %kept = extractvalue [70 x i32] %e, 69
  %between = extractvalue [70 x i32] %b, 5
  %unset = extractvalue [70 x i32] %b, 69
  %x = insertelement <4 x i32> poison, i32 %last, i32 0
  %y = insertelement <4 x i32> %x, i32 %kept, i32 1
  %z = insertelement <4 x i32> %y, i32 %between, i32 2
  %w = insertelement <4 x i32> %z, i32 %unset, i32 3
  store <4 x i32> %w, ptr addrspace(1) %out, align 16
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @chain, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
