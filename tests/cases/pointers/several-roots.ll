; A pointer that swaps between two buffers in a loop, and one that is a buffer or a constant table.
; The store must reach only the buffer that the pointer names.
; EACH: pointers portable
; RUN: run --grid 2 --threadgroup 2 --buffer a=u32:0,0 --buffer b=u32:0,0 --buffer steps=u32:1,2,3 --print a:u32 --print b:u32
; CHECK: 4 400
; CHECK: 2 200

@table = internal addrspace(2) constant [3 x i32] [i32 100, i32 200, i32 300]

define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(2) %steps, i32 %tid) {
entry:
  %first = icmp eq i32 %tid, 0
  %source = select i1 %first, ptr addrspace(2) %steps, ptr addrspace(2) @table
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %q, %loop ]
  %q = phi ptr addrspace(1) [ %b, %entry ], [ %p, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = getelementptr i32, ptr addrspace(2) %source, i32 %i
  %step = load i32, ptr addrspace(2) %s
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %tid
  %old = load i32, ptr addrspace(1) %own
  %new = add i32 %old, %step
  store i32 %new, ptr addrspace(1) %own
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"a"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"b"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.arg_name", !"steps"}
!4 = !{i32 3, !"air.thread_position_in_grid"}
