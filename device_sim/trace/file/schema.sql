-- Format 1 of the trace file. docs/reference/trace-file.md explains how the tables fit together.
-- Times are simulated nanoseconds since the process started to use the device. A column that is
-- added goes at the end of its table, and its default stands for it in older files.

CREATE TABLE device (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  toml TEXT NOT NULL UNIQUE -- a device file with every key
);

CREATE TABLE run ( -- one row
  writer TEXT NOT NULL, -- mppasim's version
  command TEXT NOT NULL,
  device INTEGER NOT NULL REFERENCES device,
  fault_budget INTEGER NOT NULL, -- the most rows in `fault` for one kernel
  rows_left INTEGER NOT NULL, -- how many more rows `fault` and the profiles may take
  exit_status INTEGER, -- NULL unless the launcher saw the end
  signal INTEGER, -- the one that ended the command, or 0; NULL if the end wasn't recorded
  lost_launches INTEGER NOT NULL DEFAULT 0, -- they ran, but could not be written
  model INTEGER NOT NULL DEFAULT 1, -- the version of the model
  only_kernels TEXT NOT NULL DEFAULT '' -- if any are named, the others' launches are left out
);

CREATE TABLE process (
  id INTEGER PRIMARY KEY,
  pid INTEGER NOT NULL,
  command TEXT NOT NULL
);

CREATE TABLE queue (
  id INTEGER PRIMARY KEY,
  process INTEGER NOT NULL REFERENCES process,
  board INTEGER NOT NULL,
  in_order INTEGER NOT NULL
);

CREATE TABLE command (
  id INTEGER PRIMARY KEY, -- process * 10^9 + its place in the order of enqueueing
  queue INTEGER NOT NULL REFERENCES queue,
  type TEXT NOT NULL, -- CL_COMMAND_READ_BUFFER is 'read_buffer', and so on
  status INTEGER NOT NULL, -- 0, or the OpenCL error that it failed with
  follows INTEGER, -- the command that the queue's order put before it
  queued_ns INTEGER NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL
);

CREATE TABLE transfer ( -- a crossing of a board's host link, or a copy or fill in its DDR
  command INTEGER NOT NULL REFERENCES command,
  step INTEGER NOT NULL, -- counts the command's transfers from 0
  board INTEGER NOT NULL,
  route TEXT NOT NULL, -- 'to_board', 'to_host' or 'in_ddr'
  migrates INTEGER NOT NULL, -- it takes a buffer towards another board, ahead of its command
  bytes INTEGER NOT NULL, -- a copy counts its reads and its writes
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  PRIMARY KEY (command, step)
) WITHOUT ROWID;

CREATE TABLE dependency ( -- the wait lists, without user events
  command INTEGER NOT NULL REFERENCES command,
  waits_for INTEGER NOT NULL,
  PRIMARY KEY (command, waits_for)
) WITHOUT ROWID;

CREATE TABLE memory_use ( -- the part of an allocation that a command may have used
  command INTEGER NOT NULL REFERENCES command,
  allocation INTEGER NOT NULL, -- numbered within the process
  origin INTEGER NOT NULL,
  size INTEGER NOT NULL,
  writes INTEGER NOT NULL,
  PRIMARY KEY (command, allocation, origin, size, writes)
) WITHOUT ROWID;

CREATE TABLE source (
  id INTEGER PRIMARY KEY,
  digest INTEGER NOT NULL UNIQUE,
  name TEXT NOT NULL,
  text TEXT NOT NULL -- empty if the program's binary doesn't hold it
);

CREATE TABLE program (
  digest INTEGER PRIMARY KEY, -- of its code
  label TEXT NOT NULL, -- of its source, and the same in every run
  options TEXT NOT NULL
);

CREATE TABLE kernel ( -- one for each program and device, so names may repeat
  id INTEGER PRIMARY KEY,
  program INTEGER NOT NULL, -- a digest of its code
  device INTEGER NOT NULL REFERENCES device,
  name TEXT NOT NULL,
  source INTEGER NOT NULL REFERENCES source,
  line INTEGER NOT NULL,
  faults_kept INTEGER NOT NULL DEFAULT 0,
  UNIQUE (program, device, name)
);

CREATE TABLE kernel_code ( -- its blocks and loops, with their schedules on a PE
  kernel INTEGER PRIMARY KEY REFERENCES kernel,
  json TEXT NOT NULL, -- the members of model::CodeProfile
  sources TEXT NOT NULL -- a JSON array with the source of each of its files
);

CREATE TABLE buffer ( -- global memory, as one kernel names it
  id INTEGER PRIMARY KEY,
  kernel INTEGER NOT NULL REFERENCES kernel,
  name TEXT NOT NULL,
  parameter INTEGER, -- NULL for a variable, or memory reached through a loaded pointer
  size INTEGER NOT NULL, -- the largest in any launch
  UNIQUE (kernel, name)
);

-- The details of a launch. Launches that are alike in all of them share a profile. Once
-- run.rows_left is spent, a kernel's new launches are summed in its one pooled profile.
CREATE TABLE profile (
  id INTEGER PRIMARY KEY,
  kernel INTEGER NOT NULL REFERENCES kernel,
  digest INTEGER NOT NULL, -- 0 for the pooled one
  pooled INTEGER GENERATED ALWAYS AS (digest = 0),
  stall_cycles INTEGER NOT NULL, -- the sum over its lines
  UNIQUE (kernel, digest)
);

CREATE TABLE launch (
  id INTEGER PRIMARY KEY, -- process * 10^9 + its place in the order of running
  command INTEGER NOT NULL REFERENCES command,
  parent INTEGER REFERENCES launch, -- the launch that enqueued it from the device
  kernel INTEGER NOT NULL REFERENCES kernel,
  profile INTEGER NOT NULL REFERENCES profile,
  board INTEGER NOT NULL,
  engine TEXT NOT NULL,
  fallback_reason TEXT,
  dimensions INTEGER NOT NULL,
  offset_x INTEGER NOT NULL, offset_y INTEGER NOT NULL, offset_z INTEGER NOT NULL,
  global_x INTEGER NOT NULL, global_y INTEGER NOT NULL, global_z INTEGER NOT NULL,
  local_x INTEGER NOT NULL, local_y INTEGER NOT NULL, local_z INTEGER NOT NULL,
  units_offered INTEGER NOT NULL, -- the device's, or fewer on a sub-device
  units_used INTEGER NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  stalled_ns INTEGER NOT NULL, -- what would go if memory never made a PE wait
  page_faults INTEGER NOT NULL,
  write_backs INTEGER NOT NULL,
  prefetches INTEGER NOT NULL,
  global_atomics INTEGER NOT NULL,
  bytes_in INTEGER NOT NULL,
  bytes_out INTEGER NOT NULL,
  pe_cycles INTEGER NOT NULL, -- in which a PE was busy, summed over all
  registers_needed INTEGER NOT NULL DEFAULT 0, -- the most that are live at once
  compute_ns INTEGER DEFAULT NULL -- the mean time for which its PEs computed
);

CREATE TABLE profile_line (
  profile INTEGER NOT NULL REFERENCES profile,
  source INTEGER NOT NULL REFERENCES source,
  line INTEGER NOT NULL,
  buffer INTEGER NOT NULL, -- 0 for a wait for async copies
  first_touch_faults INTEGER NOT NULL, -- the PE had not held the page in this launch
  capacity_faults INTEGER NOT NULL, -- it had, until newer pages evicted it
  barrier_faults INTEGER NOT NULL, -- it had, until a barrier emptied the cache
  write_backs INTEGER NOT NULL, -- of pages that this line was the first to write
  prefetches INTEGER NOT NULL,
  global_atomics INTEGER NOT NULL,
  bytes_used INTEGER NOT NULL, -- by loads and stores, counting repeats
  bytes_fetched INTEGER NOT NULL, -- by faults and prefetches
  bytes_copied INTEGER NOT NULL, -- by async copies
  stall_cycles INTEGER NOT NULL, -- summed over PEs, without their queue for the link
  shared_faults INTEGER NOT NULL, -- on pages that another PE fetched for the same work-group
  shared_write_backs INTEGER NOT NULL, -- of pages that another PE wrote for the same work-group
  sequential_faults INTEGER NOT NULL, -- first touches of the page after one that the PE has held
  near_faults INTEGER NOT NULL, -- capacity faults within two cachefuls of the page's last fetch
  near_distance INTEGER NOT NULL, -- the PE's fetches since then, summed over those faults
  unused_prefetches INTEGER NOT NULL, -- the page left before its first use
  repeat_faults INTEGER NOT NULL DEFAULT 0, -- on the page of the same access's previous fault
  indirect_faults INTEGER NOT NULL DEFAULT 0, -- at an address that came from memory or a hash
  copy_waits INTEGER NOT NULL DEFAULT 0,
  copy_wait_cycles INTEGER NOT NULL DEFAULT 0, -- a part of stall_cycles
  PRIMARY KEY (profile, source, line, buffer)
) WITHOUT ROWID;

CREATE TABLE profile_block (
  profile INTEGER NOT NULL REFERENCES profile,
  block INTEGER NOT NULL, -- its index in the kernel's code
  runs INTEGER NOT NULL, -- by all work-items
  PRIMARY KEY (profile, block)
) WITHOUT ROWID;

CREATE TABLE profile_unit (
  profile INTEGER NOT NULL REFERENCES profile,
  unit INTEGER NOT NULL, -- on the board
  start_ns INTEGER NOT NULL, -- from the launch's start; meaningless if pooled
  busy_ns INTEGER NOT NULL,
  cycles INTEGER NOT NULL,
  computing_cycles INTEGER NOT NULL, -- what `cycles` would be if memory never made a PE wait
  PRIMARY KEY (profile, unit)
) WITHOUT ROWID;

CREATE TABLE profile_pe ( -- only PEs that waited for memory
  profile INTEGER NOT NULL REFERENCES profile,
  unit INTEGER NOT NULL,
  pe INTEGER NOT NULL,
  page_faults INTEGER NOT NULL,
  write_backs INTEGER NOT NULL,
  prefetches INTEGER NOT NULL,
  stall_cycles INTEGER NOT NULL,
  PRIMARY KEY (profile, unit, pe)
) WITHOUT ROWID;

-- A kernel's faults until its budget is spent, with an even sample of the launch that spends it.
CREATE TABLE kept_fault ( -- read them through the view `fault`
  id INTEGER PRIMARY KEY,
  after_ns INTEGER NOT NULL, -- the launch's start, by the PE's own clock
  unit INTEGER NOT NULL,
  pe INTEGER NOT NULL,
  item_x INTEGER NOT NULL, item_y INTEGER NOT NULL, item_z INTEGER NOT NULL, -- the global id
  source INTEGER NOT NULL REFERENCES source,
  line INTEGER NOT NULL,
  kind INTEGER NOT NULL, -- 0 first touch, 1 capacity, 2 after a barrier
  buffer INTEGER NOT NULL REFERENCES buffer,
  page INTEGER NOT NULL, -- counted from the buffer's first
  evicted_buffer INTEGER REFERENCES buffer, -- NULL if the PE had room
  evicted_page INTEGER
);

CREATE TABLE launch_faults ( -- launches with the same faults share their rows
  launch INTEGER PRIMARY KEY REFERENCES launch,
  first INTEGER NOT NULL REFERENCES kept_fault,
  last INTEGER NOT NULL REFERENCES kept_fault
);

CREATE TABLE finding (
  kind TEXT NOT NULL,
  kernel TEXT NOT NULL,
  file TEXT NOT NULL,
  line INTEGER NOT NULL,
  message TEXT NOT NULL,
  UNIQUE (kind, kernel, file, line)
);

CREATE TABLE what_if ( -- a launch run again on a device with other pages
  kernel INTEGER NOT NULL REFERENCES kernel,
  page_size INTEGER NOT NULL,
  pages_per_pe INTEGER NOT NULL,
  faults INTEGER NOT NULL,
  whole INTEGER NOT NULL, -- 0 if it comes from a part of the launch
  time_ns INTEGER DEFAULT NULL,
  PRIMARY KEY (kernel, page_size, pages_per_pe)
) WITHOUT ROWID;

CREATE TABLE experiment ( -- the same launch, run again with one other key changed
  kernel INTEGER NOT NULL REFERENCES kernel,
  setting TEXT NOT NULL, -- as for --set; empty for the launch as it was
  launch INTEGER NOT NULL REFERENCES launch,
  time_ns INTEGER NOT NULL,
  faults INTEGER NOT NULL,
  PRIMARY KEY (kernel, setting)
) WITHOUT ROWID;

CREATE VIEW fault AS
SELECT launch, start_ns + after_ns AS time_ns, unit, pe, item_x, item_y, item_z, source, line, kind,
       buffer, page, evicted_buffer, evicted_page
FROM launch_faults CROSS JOIN launch ON launch.id = launch
     CROSS JOIN kept_fault ON kept_fault.id BETWEEN first AND last;

-- A profile's rows times its weight are the totals of its launches.
CREATE VIEW profile_use AS
SELECT profile, launch.kernel, count(*) AS launches, iif(pooled, 1, count(*)) AS weight,
       sum(end_ns - start_ns) AS simulated_ns, sum(stalled_ns) AS stalled_ns, stall_cycles
FROM launch JOIN profile ON profile.id = launch.profile GROUP BY profile;

-- The same details by launch, for all launches that aren't pooled.
CREATE VIEW launch_line AS
SELECT launch.id AS launch, first_touch_faults + capacity_faults + barrier_faults AS page_faults,
       profile_line.*
FROM launch JOIN profile ON profile.id = launch.profile JOIN profile_line USING (profile)
WHERE NOT pooled;

CREATE VIEW launch_unit AS
SELECT launch.id AS launch, board, unit, launch.start_ns + profile_unit.start_ns AS start_ns,
       launch.start_ns + profile_unit.start_ns + busy_ns AS end_ns, cycles, computing_cycles
FROM launch JOIN profile ON profile.id = launch.profile JOIN profile_unit USING (profile)
WHERE NOT pooled;

CREATE VIEW launch_pe AS
SELECT launch.id AS launch, board, profile_pe.*
FROM launch JOIN profile ON profile.id = launch.profile JOIN profile_pe USING (profile)
WHERE NOT pooled;
