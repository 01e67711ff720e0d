; A pointer that steps through one buffer, backwards, until it passes the start.
; EACH: pointers portable
; RUN: run --grid 1 --threadgroup 1 --buffer digits=u16:1,2,3,4 --buffer out=zeros:4 --print out:u32
; CHECK: 4321

define void @k(ptr addrspace(1) %digits, ptr addrspace(1) %out) {
entry:
  %last = getelementptr i16, ptr addrspace(1) %digits, i64 3
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %last, %entry ], [ %next, %loop ]
  %number = phi i32 [ 0, %entry ], [ %longer, %loop ]
  %digit = load i16, ptr addrspace(1) %p
  %wide = zext i16 %digit to i32
  %shifted = mul i32 %number, 10
  %longer = add i32 %shifted, %wide
  %next = getelementptr i16, ptr addrspace(1) %p, i64 -1
  %more = icmp uge ptr addrspace(1) %next, %digits
  br i1 %more, label %loop, label %done
done:
  store i32 %longer, ptr addrspace(1) %out
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"digits"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}
