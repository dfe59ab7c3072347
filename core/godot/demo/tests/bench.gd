extends SceneTree
## A character's tick beside CharacterBody3D's, with the same level, capsule, starts and script.
## Arguments after `--` are .glb files, each FILE or FILE@SCALE. Without any, it makes hills.

const CHARACTERS := 50
const TICKS := 240
const PASSES := 4

var _random := RandomNumberGenerator.new()


func _initialize() -> void:
	await physics_frame
	print("Microseconds for a character, on ", ProjectSettings.get_setting("physics/3d/physics_engine"))
	for argument: String in OS.get_cmdline_user_args() if OS.get_cmdline_user_args() else ["hills"]:
		var level := Node3D.new()
		var world := GardarikiWorld.new()
		var faces := _hills() if argument == "hills" else _faces_of(argument)
		var shape := ConcavePolygonShape3D.new()
		shape.set_faces(faces)
		level.add_child(_with_shape(StaticBody3D.new(), shape, 0))
		level.add_child(world)
		root.add_child(level)
		var bounds := AABB(faces[0], Vector3.ZERO)
		for corner in faces:
			bounds = bounds.expand(corner)
		var starts := _starts(world, bounds)
		var ticks := [[], []]
		for turn in PASSES * 2:
			await _pass(level, starts, bounds.position.y - 10, turn % 2 == 0, ticks[turn % 2])
		var best := ticks.map(_mean)
		print("%s, %d triangles" % [argument.get_file(), faces.size() / 3.0])
		for row in 2:
			var cells := [["the call", "the whole frame"][row], best[0][row], best[1][row], best[1][row] / best[0][row]]
			print("  %s: ours %.2f, Godot's %.2f, %.1f times" % cells)
		print("  mean speed in m/s: ours %.1f, Godot's %.1f" % [best[0].z, best[1].z])
		level.free()
	quit()


func _mean(ticks: Array) -> Vector3:
	return ticks.reduce(func(sum: Vector3, tick: Vector3) -> Vector3: return sum + tick) / TICKS / CHARACTERS


## Keeps each tick's least microseconds in `move_and_slide` and in all of the frame, and a sample of the speed.
func _pass(level: Node3D, starts: Array[Vector3], lowest: float, is_ours: bool, ticks: Array) -> void:
	var crowd := []
	for start in starts:
		var one: Node3D = GardarikiCharacter.new() if is_ours else _character_body()
		one.collision_layer = 2
		one.position = start
		if is_ours:
			one.collides_with_characters = false
		level.add_child(one)
		crowd.append(one)
	_random.seed = 7
	var strides := starts.duplicate()
	await physics_frame
	for tick in TICKS:
		var began := Time.get_ticks_usec()
		for who in CHARACTERS:
			var one: Node3D = crowd[who]
			if tick == 0 or _random.randi() % 60 == 0:
				strides[who] = Vector3.FORWARD.rotated(Vector3.UP, _random.randf() * TAU) * 5
			var jump := 6.5 if _random.randi() % 120 == 0 else 0.0
			one.velocity = strides[who] + Vector3.UP * (jump if one.is_on_floor() else one.velocity.y - 20 / 60.0)
			if one.position.y < lowest:
				one.position = starts[who]
				one.velocity = Vector3.ZERO
		var before := Time.get_ticks_usec()
		for one: Node3D in crowd:
			one.move_and_slide()
		var calls := Time.get_ticks_usec() - before
		var speed: float = (crowd[tick % CHARACTERS].get_real_velocity() * Vector3(1, 0, 1)).length()
		await physics_frame
		if ticks.size() == tick:
			ticks.append(Vector3.INF)
		ticks[tick] = ticks[tick].min(Vector3(calls, Time.get_ticks_usec() - began, speed * CHARACTERS))
	for one: Node3D in crowd:
		one.free()


func _character_body() -> Node3D:
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.3
	capsule.height = 1.8
	return _with_shape(CharacterBody3D.new(), capsule, 0.9)


func _with_shape(body: Node3D, shape: Shape3D, height: float) -> Node3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	holder.position.y = height
	body.add_child(holder)
	return body


func _starts(world: GardarikiWorld, bounds: AABB) -> Array[Vector3]:
	var starts: Array[Vector3] = []
	_random.seed = 1
	while starts.size() < CHARACTERS:
		var part := Vector3(_random.randf(), _random.randf(), _random.randf())
		var from := bounds.position + (bounds.size + Vector3.UP * 3) * part
		var hit := world.cast_capsule(from, from + Vector3.DOWN * 3, 0.35, 1.9)
		if hit and hit.fraction > 0 and hit.normal.y > 0.8:
			starts.append(from + Vector3.DOWN * (3 * hit.fraction + 0.9))
	return starts


func _faces_of(argument: String) -> PackedVector3Array:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file(argument.get_slice("@", 0), state)
	var scene: Node3D = document.generate_scene(state)
	scene.scale *= float(argument.get_slice("@", 1)) if "@" in argument else 1.0
	root.add_child(scene)
	var faces := PackedVector3Array()
	for part: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		faces.append_array(part.global_transform * part.mesh.get_faces())
	scene.free()
	return faces


func _hills() -> PackedVector3Array:
	var faces := PackedVector3Array()
	for cell in 70 * 70:
		for corner: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.DOWN, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN]:
			var at := Vector2(cell % 70, floori(cell / 70.0)) + corner
			faces.append(Vector3(at.x, 2 * sin(at.x / 5) * cos(at.y / 7), at.y))
	return faces
