extends SceneTree
## Plays the course of tests/tests/embedding/alike, whose script is the first argument after `--`.

var _level := Node3D.new()
var _character := GardarikiCharacter.new()
var _movers: Array[Node3D] = []
var _is_crushed := false


func _initialize() -> void:
	await physics_frame
	root.add_child(_level)
	_level.add_child(GardarikiWorld.new())
	_level.add_child(_character)
	_character.crushed.connect(func(_by: Node3D) -> void: _is_crushed = true)
	for line in FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]).split("\n", false):
		var n := line.split_floats(" ").slice(1)
		var first := Vector3(n[0], n[1], n[2])
		match line.get_slice(" ", 0):
			"still":
				var body := StaticBody3D.new()
				body.constant_linear_velocity = Vector3(n[6], n[7], n[8])
				body.physics_material_override = PhysicsMaterial.new()
				body.physics_material_override.friction = n[9]
				_add_box(body, first, Vector3(n[3], n[4], n[5]))
			"mover":
				var body := AnimatableBody3D.new()
				body.sync_to_physics = false
				_movers.append(body)
				_add_box(body, first, Vector3(n[3], n[4], n[5]))
			"place":
				_character.position = first
			"up":
				_character.up_direction = first
			"move":
				var turn := Basis(Vector3(n[7], 0, -n[8]), Vector3.UP, Vector3(n[8], 0, n[7]))
				_movers[int(n[9])].transform = Transform3D(turn, first)
			"tick":
				# The world moves its solids at the end of a frame.
				await physics_frame
				_tick(n[0], n[1] != 0, n[2])
	quit()


func _add_box(body: Node3D, half: Vector3, centre: Vector3) -> void:
	var holder := CollisionShape3D.new()
	holder.shape = BoxShape3D.new()
	holder.shape.size = half * 2
	body.position = centre
	body.add_child(holder)
	_level.add_child(body)


func _tick(forward: float, jump: bool, yaw: float) -> void:
	_is_crushed = false
	_character.look(yaw, 0)
	_character.walk(Vector2(0, -forward), jump)
	var bytes := PackedVector3Array([_character.position, _character.velocity]).to_byte_array()
	var words := range(6).map(func(index: int) -> String: return "%x" % bytes.decode_u32(4 * index))
	print("seen ", " ".join(words), " ", int(_is_crushed))
